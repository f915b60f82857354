// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

/// Holds the coins of one swap. They go to `claimer` with a signature by `signer`, at any time, or
/// back to `funder` from `deadline` on. Both payees are fixed, so anybody may make either call.
contract Escrow {
    enum Status {
        Open,
        Claimed,
        Refunded
    }

    address private immutable signer;
    address private immutable claimer;
    address private immutable funder;
    uint256 private immutable deadline;

    // Kept so that depths and the signature can be read with no log scan and no archive node.
    Status private status;
    uint64 private fundedIn;
    uint64 private spentIn;
    bytes32 private claimR;
    bytes32 private claimS;

    event Claimed(uint8 v, bytes32 r, bytes32 s);
    event Refunded();

    constructor(address signer_, address claimer_, address funder_, uint256 deadline_, uint256 amount) payable {
        // `ecrecover` gives zero for a signature that is not one.
        require(signer_ != address(0), "no signer");
        require(msg.value >= amount, "too little");
        signer = signer_;
        claimer = claimer_;
        funder = funder_;
        deadline = deadline_;
        fundedIn = uint64(block.number);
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

    /// It gives the block number too, since some rollups show contracts that of their parent chain.
    function state() external view returns (Status, uint256, uint256, uint256, uint256, bytes32, bytes32) {
        return (status, address(this).balance, block.number, fundedIn, spentIn, claimR, claimS);
    }

    function spend(Status outcome, address payee) private {
        require(status == Status.Open, "spent");
        status = outcome;
        spentIn = uint64(block.number);
        (bool paid, ) = payee.call{value: address(this).balance}("");
        require(paid, "not paid");
    }
}

/// Creates the escrow with CREATE2, and leaves no code of its own.
///
/// The address of a plain deployment says nothing of the constructor. A funder could run its own,
/// which returns the true code over storage that says "claimed", though nobody was paid. A CREATE2
/// address commits to the constructor and its arguments, so the storage there can be believed.
contract Launcher {
    constructor(bytes memory creation) payable {
        assembly {
            if iszero(create2(callvalue(), add(creation, 32), mload(creation), 0)) {
                revert(0, 0)
            }
            return(0, 0)
        }
    }
}
