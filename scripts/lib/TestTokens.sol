// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

// Worthless tokens for the demo and the tests, one for each way in which real ones behave. Anybody
// may mint them or change their rules.

import {ERC1967Proxy} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";
import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

contract Plain is ERC20("Plain", "PLAIN") {
    function mint(address to, uint256 amount) external {
        _mint(to, amount);
    }
}

/// Six decimals, and the powers that the issuer of a stablecoin has. Its state can live in a proxy.
contract Dollar is Plain {
    bool private paused;
    uint256 private feeInThousandths;
    mapping(address => bool) private blocked;

    function symbol() public pure override returns (string memory) {
        return "DOLLAR";
    }

    function decimals() public pure override returns (uint8) {
        return 6;
    }

    function setPaused(bool value) external {
        paused = value;
    }

    function setBlocked(address account, bool value) external {
        blocked[account] = value;
    }

    function setFee(uint256 thousandths) external {
        feeInThousandths = thousandths;
    }

    function _update(address from, address to, uint256 value) internal override {
        require(!paused && !blocked[from] && !blocked[to]);
        super._update(from, to, value);
        if (from != address(0) && feeInThousandths > 0) super._update(to, address(0), (value * feeInThousandths) / 1000);
    }
}

contract Proxy is ERC1967Proxy {
    constructor(address logic) ERC1967Proxy(logic, abi.encodeCall(Plain.mint, (msg.sender, 0))) {}
}

/// Takes its fee from the sender, on top of the amount.
contract FeeOnTop is Plain {
    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, value);
        if (from != address(0)) super._update(from, address(0), value / 100);
    }
}

/// A balance is shares times an index. At an index of exactly one it looks like a plain token.
contract Rebasing is Plain {
    uint256 private constant ONE = 1e18;
    uint256 private index;

    constructor(uint256 index_) {
        index = index_;
    }

    function balanceOf(address account) public view override returns (uint256) {
        return (super.balanceOf(account) * index) / ONE;
    }

    function _update(address from, address to, uint256 value) internal override {
        super._update(from, to, (value * ONE) / index);
    }
}

/// Says that a transfer has failed by returning false, and treats `transfer` unlike `transferFrom`.
contract Quiet is Plain {
    bool private failing;
    bool private skimming;
    bool private approving = true;
    /// It can be paid, but cannot pay.
    address private frozen;

    function setFailing(bool value) external {
        failing = value;
    }

    function setSkimming(bool value) external {
        skimming = value;
    }

    function setApproving(bool value) external {
        approving = value;
    }

    function setFrozen(address account) external {
        frozen = account;
    }

    function approve(address spender, uint256 value) public override returns (bool) {
        require(approving);
        return super.approve(spender, value);
    }

    function transfer(address to, uint256 value) public override returns (bool) {
        return !failing && msg.sender != frozen && super.transfer(to, skimming ? value - value / 100 : value);
    }
}

/// A balance is the sum of many places, all but one of which are empty.
contract Scattered is Plain {
    mapping(address => uint256[20]) private rewards;

    function balanceOf(address account) public view override returns (uint256 sum) {
        sum = super.balanceOf(account);
        for (uint256 k = 0; k < 20; k++) sum += rewards[account][k];
    }
}

/// Returns no boolean, refuses an allowance over an old one, and gives its symbol as a word.
contract Early {
    uint8 public constant decimals = 6;
    bytes32 public symbol;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    constructor(bytes32 symbol_) {
        symbol = symbol_;
    }

    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
    }

    function approve(address spender, uint256 amount) external {
        require(amount == 0 || allowance[msg.sender][spender] == 0);
        allowance[msg.sender][spender] = amount;
    }

    function transfer(address to, uint256 amount) external {
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
    }

    function transferFrom(address from, address to, uint256 amount) external {
        allowance[from][msg.sender] -= amount;
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
    }
}
