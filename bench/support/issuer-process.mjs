// One issuer, for processes.mjs. It answers its options with its card, and the committee's terms
// with the committee file.

import { once } from 'node:events';

import { Issuer } from '@quorate/issuer';

process.on('disconnect', () => process.exit());

const [options] = await once(process, 'message');
const issuer = await Issuer.listen(options);
process.send(issuer.card);
const [terms] = await once(process, 'message');
process.send(await issuer.generateKeys(terms));
