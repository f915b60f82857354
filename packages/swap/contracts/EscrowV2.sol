// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

// The escrows of offers that have a token or an advance. `Launcher` in Escrow.sol creates them too.

/// The rules of `Escrow`, and an advance: coins that the funder can release to the claimer before the
/// claim, to pay for it. It is released before the claimer signs anything, so nobody can withhold it later.
abstract contract AdvancingEscrow {
    enum Status {
        Open,
        Claimed,
        Refunded
    }

    address internal immutable signer;
    address internal immutable claimer;
    address internal immutable funder;
    uint256 internal immutable deadline;
    uint256 internal immutable advance;

    Status internal status;
    uint64 private fundedIn;
    uint64 private spentIn;
    uint64 internal advancedIn;
    bytes32 private claimR;
    bytes32 private claimS;

    event Advanced(bool paid);
    event Claimed(uint8 v, bytes32 r, bytes32 s);
    event Refunded();

    constructor(address signer_, address claimer_, address funder_, uint256 deadline_, uint256 advance_) payable {
        // `ecrecover` gives zero for a signature that is not one.
        require(signer_ != address(0), "no signer");
        require(msg.value >= advance_, "too little");
        signer = signer_;
        claimer = claimer_;
        funder = funder_;
        deadline = deadline_;
        advance = advance_;
        fundedIn = uint64(block.number);
    }

    function payAdvance() external {
        require(msg.sender == funder, "not the funder");
        require(status == Status.Open && advancedIn == 0, "paid");
        advancedIn = uint64(block.number);
        // A claimer with code must not be able to burn the funder's gas, or make it pay for one try
        // after another. So it gets the stipend alone, and an advance that it refuses stays here.
        (bool paid, ) = claimer.call{value: advance, gas: 0}("");
        emit Advanced(paid);
    }

    /// A high s passes too: it reveals the witness just as well.
    function claim(uint8 v, bytes32 r, bytes32 s) external {
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this)));
        require(ecrecover(digest, v, r, s) == signer, "wrong signature");
        claimR = r;
        claimS = s;
        emit Claimed(v, r, s);
        spend(Status.Claimed, claimer);
    }

    function refund() external {
        require(block.timestamp >= deadline, "too early");
        emit Refunded();
        spend(Status.Refunded, funder);
    }

    /// As `Escrow.state`, and then the block that released the advance.
    function state() external view returns (Status, uint256, uint256, uint256, uint256, bytes32, bytes32, uint256) {
        return (status, held(), block.number, fundedIn, spentIn, claimR, claimS, advancedIn);
    }

    function held() internal view virtual returns (uint256);

    function spend(Status outcome, address payee) private {
        require(status == Status.Open, "spent");
        status = outcome;
        spentIn = uint64(block.number);
        (bool paid, ) = payee.call{value: address(this).balance}("");
        require(paid, "not paid");
    }
}

/// Holds the chain's own coin. The advance is part of the amount.
contract CoinEscrow is AdvancingEscrow {
    constructor(address signer_, address claimer_, address funder_, uint256 deadline_, uint256 advance_, uint256 amount)
        payable
        AdvancingEscrow(signer_, claimer_, funder_, deadline_, advance_)
    {
        require(msg.value >= amount, "too little");
    }

    function held() internal view override returns (uint256) {
        return address(this).balance + (advancedIn == 0 ? 0 : advance);
    }
}

/// Holds an ERC-20 token, and the advance beside it.
///
/// A claim or refund only settles whose the tokens are, and `withdraw` moves them. So a token that
/// is paused, blocks an address or burns gas can delay a payout, but cannot make a claim fail after
/// it has shown its signature, nor hand the tokens to the wrong party.
contract TokenEscrow is AdvancingEscrow {
    /// A token that spends more on a balance must not make the state unreadable.
    uint256 private constant BALANCE_GAS = 200_000;

    address internal immutable token;

    constructor(
        address signer_,
        address claimer_,
        address funder_,
        uint256 deadline_,
        uint256 advance_,
        uint256 amount,
        address token_
    ) payable AdvancingEscrow(signer_, claimer_, funder_, deadline_, advance_) {
        token = token_;
        // Only the samples on which gas is measured are empty.
        if (amount == 0) return;
        uint256 before = balanceIn(token_);
        move(token_, abi.encodeWithSignature("transferFrom(address,address,uint256)", funder_, address(this), amount));
        require(balanceIn(token_) >= before + amount, "too little");
    }

    /// It may be called again, for tokens that come later.
    function withdraw(address to) external {
        require(status != Status.Open, "open");
        require(msg.sender == (status == Status.Claimed ? claimer : funder), "not the owner");
        uint256 amount = held();
        require(amount > 0, "empty");
        move(token, abi.encodeWithSignature("transfer(address,uint256)", to, amount));
    }

    function held() internal view override returns (uint256) {
        return balanceIn(token);
    }

    /// Zero if the token does not say. Only one word of its answer is copied.
    function balanceIn(address token_) private view returns (uint256 amount) {
        bytes memory question = abi.encodeWithSignature("balanceOf(address)", address(this));
        assembly {
            let succeeded := staticcall(BALANCE_GAS, token_, add(question, 32), mload(question), 0, 32)
            if and(succeeded, gt(returndatasize(), 31)) {
                amount := mload(0)
            }
        }
    }

    /// Some tokens return nothing, and some return false in place of reverting.
    function move(address token_, bytes memory call) private {
        (bool succeeded, bytes memory answer) = token_.call(call);
        require(succeeded && (answer.length == 0 || abi.decode(answer, (bool))), "not moved");
    }
}
