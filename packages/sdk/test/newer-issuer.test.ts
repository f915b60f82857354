import { Committee } from '@quorate/sdk';
import { encodeFrame } from '@quorate/sdk/internal/protocol';
import { expect, onTestFinished, test } from 'vitest';

import { startRelayedCommittee } from '../../issuer/test/support/relayed.js';
import { ada, idCard, newWallet, refusal } from './support/credentials.js';

const messages = [Uint8Array.of(1)];
const inVersion = (version, frame) => encodeFrame(frame).fill(version, 0, 1);

async function start(options) {
  const net = await startRelayedCommittee(options);
  onTestFinished(net.close);
  const connect = async () => {
    const committee = await Committee.connect(net.file);
    onTestFinished(() => committee.close());
    return committee;
  };
  return { ...net, connect };
}

test.each([
  ['frames', (frame) => inVersion(2, frame)],
  [
    'certificates',
    (frame) =>
      frame.type === 'greeting'
        ? { ...frame, epoch: 2 }
        : { ...frame, reply: Uint8Array.of(1, 0, 0, 0, 1, 0, 0, 0, 99) },
  ],
])('an issuer with newer %s is passed over, and named if it is needed', async (_, newer) => {
  const { issuer, connect } = await start();
  issuer(1).toWallet = newer;
  expect((await (await connect()).sign({ messages })).signers).toEqual([2, 3]);

  issuer(3).toWallet = newer;
  const { issuers, message } = await refusal(connect(), 'unsupported-version');
  expect(issuers).toEqual([1, 3]);
  expect(message).toMatch(/Update (@quorate\/sdk|Quorate)\./);
});

test('an enrolment that needs a newer issuer says so', async () => {
  const policy = { signIn: ({ token }) => ({ account: token }), decide: () => true };
  const { issuer, connect } = await start({ policy, credentials: [idCard] });
  issuer(1).toWallet = (frame) => inVersion(2, frame);
  const request = { committee: await connect(), type: idCard, attributes: ada, token: 'ada' };
  const error = await refusal((await newWallet()).request(request), 'unsupported-version');
  expect(error.issuers).toEqual([1]);
});

test.each([
  ['a version that never existed', 0],
  ['a newer version after a greeting in ours', 2],
])('%s is misbehaviour', async (_, version) => {
  const { issuer, connect } = await start({ size: 2 });
  const committee = await connect();
  issuer(1).toWallet = (frame) => inVersion(version, frame);
  const codes = [];
  const onProgress = ({ error }) => error && codes.push(error.code);
  await refusal(committee.sign({ messages, onProgress }), 'no-quorum');
  expect(codes).toEqual(['misbehaviour']);
});
