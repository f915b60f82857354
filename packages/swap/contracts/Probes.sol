// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

// Questions for a node. None is ever deployed: `eth_call` runs its constructor, which returns the
// answer in place of code. That needs no state overrides, which many nodes lack.

/// Creates a twin of the escrow, makes a call to it, and gives a bound on the gas of that call.
contract Rehearsal {
    uint256 private untouched;

    constructor(bytes memory creation, bytes memory call) {
        address twin;
        assembly {
            twin := create(0, add(creation, 32), mload(creation))
        }
        require(twin != address(0), "no twin");
        uint256 used = gasleft();
        (bool succeeded, ) = twin.call(call);
        require(succeeded, "the twin refused");
        // The twin's status is warm, and it has no coins to move. A new slot costs more than both save.
        untouched = 1;
        used -= gasleft();
        assembly {
            mstore(0, used)
            return(0, 32)
        }
    }
}

/// Gives a word for each account: twice its balance, plus 1 if it can get something more.
contract Survey {
    struct Target {
        address account;
        address escrow;
        /// Whether an unspent escrow counts, and the status in which its tokens are the account's.
        bool isRefundable;
        uint256 owningStatus;
        /// Zero if there is none.
        address token;
        uint256 tokenDust;
    }

    constructor(Target[] memory targets) {
        uint256[] memory words = new uint256[](targets.length);
        for (uint256 k = 0; k < targets.length; k++) {
            words[k] = 2 * targets[k].account.balance + (holdsMore(targets[k]) ? 1 : 0);
        }
        assembly {
            return(add(words, 32), mul(mload(words), 32))
        }
    }

    function holdsMore(Target memory target) private view returns (bool) {
        if (holdsTokens(target, target.account)) return true;
        if (target.escrow.code.length == 0) return false;
        (bool succeeded, bytes memory state) = target.escrow.staticcall(abi.encodeWithSignature("state()"));
        require(succeeded, "no state");
        uint256 status = abi.decode(state, (uint256));
        return status == 0 ? target.isRefundable : status == target.owningStatus && holdsTokens(target, target.escrow);
    }

    /// Keys are forgotten on the strength of a no, so a token that does not answer counts as a yes.
    function holdsTokens(Target memory target, address holder) private view returns (bool) {
        if (target.token == address(0)) return false;
        (bool answered, uint256 balance) = ask(target.token, abi.encodeWithSignature("balanceOf(address)", holder));
        if (!answered || balance > target.tokenDust) return true;
        if (balance == 0) return false;
        (, uint256 decimals) = ask(target.token, abi.encodeWithSignature("decimals()"));
        return decimals > 36 || balance >= 10 ** decimals;
    }

    function ask(address token, bytes memory question) private view returns (bool, uint256) {
        (bool succeeded, bytes memory answer) = token.staticcall{gas: 200_000}(question);
        return succeeded && answer.length >= 32 ? (true, abi.decode(answer, (uint256))) : (false, 0);
    }
}

/// Sends tokens the way that a swap does: into a real escrow, and from there to the payee. It must
/// hold them, and be the escrow's funder. Gives a `Verdict`, and the most gas that one step took.
contract TokenTrial {
    enum Verdict {
        Whole,
        NoApproval,
        NoDeposit,
        NoPayout,
        Changed
    }

    constructor(address token, uint256 amount, address payee, address escrow, bytes memory creation) {
        (Verdict verdict, uint256 used) = run(token, amount, payee, escrow, creation);
        assembly {
            mstore(0, verdict)
            mstore(32, used)
            return(0, 64)
        }
    }

    function run(address token, uint256 amount, address payee, address escrow, bytes memory creation)
        private
        returns (Verdict, uint256)
    {
        uint256 held = balanceOf(token, address(this));
        (bool succeeded, uint256 approval) = measure(token, abi.encodeWithSignature("approve(address,uint256)", escrow, amount));
        if (!succeeded) return (Verdict.NoApproval, 0);
        assembly {
            succeeded := eq(create(0, add(creation, 32), mload(creation)), escrow)
        }
        if (!succeeded) return (Verdict.NoDeposit, 0);
        if (balanceOf(token, address(this)) + amount != held) return (Verdict.Changed, 0);
        measure(escrow, abi.encodeWithSignature("refund()"));
        held = balanceOf(token, payee);
        uint256 payout;
        (succeeded, payout) = measure(escrow, abi.encodeWithSignature("withdraw(address)", payee));
        if (!succeeded) return (Verdict.NoPayout, 0);
        if (balanceOf(token, payee) != held + amount) return (Verdict.Changed, 0);
        return (Verdict.Whole, approval > payout ? approval : payout);
    }

    function measure(address to, bytes memory call) private returns (bool succeeded, uint256 gas) {
        gas = gasleft();
        (succeeded, ) = to.call(call);
        gas -= gasleft();
    }

    function balanceOf(address token, address holder) private view returns (uint256) {
        (bool succeeded, bytes memory answer) = token.staticcall(abi.encodeWithSignature("balanceOf(address)", holder));
        require(succeeded, "no balance");
        return abi.decode(answer, (uint256));
    }
}

/// Gives the block number that contracts see, which on some rollups is that of the parent chain.
contract Height {
    constructor() {
        assembly {
            mstore(0, number())
            return(0, 32)
        }
    }
}
