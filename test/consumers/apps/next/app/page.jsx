import { roundTrip } from '../../page/src/round-trip.mjs';
import stored from '../../page/src/stored.mjs';
import { Client } from './client.jsx';

// Or the build would run it once, and the server never.
export const dynamic = 'force-dynamic';

export default async function Page() {
  return (
    <>
      <pre>{await roundTrip(stored)}</pre>
      <Client stored={stored} />
    </>
  );
}
