// Stands in for the issuers' operators, who revoke or reset an account of the demo's provider.

const KINDS = ['revoke', 'reset'];

/** `provider` is that provider's address. `onOrder` is awaited after each order. */
export function helpDesk({ provider, accounts, issuers, onOrder }) {
  const revoked = new Set();

  function standing({ sub }) {
    const name = accounts.nameOf(sub);
    if (name === undefined) throw new RangeError('sub must name an account of Demo Login.');
    return { name, revoked: revoked.has(sub) };
  }

  async function order({ sub, kind }) {
    standing({ sub });
    if (!KINDS.includes(kind)) throw new RangeError(`kind must be ${KINDS.join(' or ')}.`);
    // As `oidcPolicy` names the account.
    const account = JSON.stringify([provider, sub]);
    await issuers[kind](account);
    if (kind === 'revoke') revoked.add(sub);
    else revoked.delete(sub);
    console.log(`The issuers have ${kind === 'revoke' ? 'revoked' : 'reset'} ${account}.`);
    await onOrder();
    return standing({ sub });
  }

  return { standing, order };
}
