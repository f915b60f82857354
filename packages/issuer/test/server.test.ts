import { execFileSync } from 'node:child_process';
import { once } from 'node:events';

import { BUSY_CLOSE, encodeFrame, MAX_WALLET_FRAME } from '@quorate/sdk/internal/protocol';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import { describe, expect, test } from 'vitest';

import { checkServerOptions, startServer, until } from './support/server.js';

function makeCertificate() {
  const command =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -keyout - ' +
    '-subj /CN=issuer -addext subjectAltName=IP:127.0.0.1';
  const pem = execFileSync('openssl', command.split(' '), { encoding: 'utf8', stdio: 'pipe' });
  const [key, cert] = pem.split(/(?=-----BEGIN CERTIFICATE)/);
  return { cert, key };
}

describe('a wallet', () => {
  test('is greeted and answered, and the handler hears when it leaves', async () => {
    const { server, dial, hold, held } = await startServer();
    const wallet = await dial();
    expect(wallet.frames).toMatchObject([{ type: 'greeting', issuer: 2, replica: 1, epoch: 1 }]);
    expect(wallet.frames[0].time).toBeCloseTo(Date.now() / 1000, -2);
    expect([...(await wallet.ask(1, 2)).reply]).toEqual([7, 7]);

    hold();
    wallet.send(2);
    await until(() => held.length === 1);
    expect(server).toMatchObject({ connections: 1, sessions: 1 });
    wallet.socket.terminate();
    await until(() => held[0].gone.aborted);
    expect(held[0].gone.reason).toBeInstanceOf(QuorateError);
    expect(server).toMatchObject({ connections: 0, sessions: 1 });
    held[0].finish();
    await until(() => server.sessions === 0);
  });

  test("gets the handler's typed errors, and nothing of any other", async () => {
    const { handler, dial } = await startServer();
    const wallet = await dial();
    handler.answer = () => Promise.reject(new QuorateError('timeout', 'late', { issuer: 3 }));
    expect(await wallet.ask(1)).toMatchObject({ code: 'timeout', reason: 'late', blamed: [3] });
    handler.answer = () => {
      throw new Error('a secret');
    };
    expect(await wallet.ask(2)).toMatchObject({ code: 'internal', reason: 'it failed.' });
  });

  test('is told to come back while the node has no certificate', async () => {
    const { handler, dial } = await startServer();
    handler.greeting = () => undefined;
    expect(await (await dial()).closed).toBe(1013);
  });

  test('has the new greeting before a failure from earlier in the same turn', async () => {
    const { server, handler, dial, hold, held } = await startServer();
    const wallet = await dial();
    hold();
    wallet.send(1);
    await until(() => held.length === 1);
    held[0].reject(new QuorateError('invalid-committee', 'moved'));
    for (let k = 0; k < 50; k++) await Promise.resolve();
    handler.epoch = 2;
    server.greetAgain();
    await wallet.answer(1);
    expect(wallet.frames.map(({ epoch, code }) => epoch ?? code)).toEqual([
      1,
      2,
      'invalid-committee',
    ]);
  });

  test.each([
    ['text', 'text', 1002],
    ['garbage', Buffer.from('garbage'), 1002],
    ['an empty frame', Buffer.alloc(0), 1002],
    ['a reply', encodeFrame({ type: 'reply', id: 1, reply: new Uint8Array() }), 1002],
    ['too much', Buffer.alloc(2049), 1009],
  ])('loses its own socket alone for sending %s', async (_, frame, code) => {
    const { dial, causes } = await startServer({ limits: { frameBytes: 2048 } });
    const [bad, good] = [await dial(), await dial()];
    bad.socket.send(frame);
    bad.send(1);
    expect(await bad.closed).toBe(code);
    expect(bad.frames).toHaveLength(1);
    expect(await good.ask(1, 2038)).toMatchObject({ type: 'reply' });
    expect(causes).toEqual(['bad-frame']);
  });
});

test('peers reach the handler by their paths, and other requests are answered in HTTP', async () => {
  const { server, dial, peers } = await startServer();
  for (const path of ['/peer', '/ceremony']) await dial({ path });
  expect(peers.map(({ route }) => route)).toEqual(['peer', 'ceremony']);
  expect(server.connections).toBe(0);
  expect((await dial({ path: '/other' })).error).toMatch(/404/);
  expect((await fetch(server.url.replace('ws', 'http'))).status).toBe(426);
});

describe('TLS', () => {
  test('serves wallets and peers, past the time for a handshake', async () => {
    const tls = makeCertificate();
    const { server, dial, dialTcp, peers } = await startServer({
      tls,
      limits: { handshakeTimeout: 1000 },
    });
    expect(server.url).toMatch(/^wss:/);
    expect((await dial()).error).toMatch(/self.signed/);
    const wallet = await dial({ ca: tls.cert });
    await dial({ ca: tls.cert, path: '/peer' });
    await once(await dialTcp(), 'close');
    expect(await wallet.ask(1, 2 ** 15)).toMatchObject({ type: 'reply' });
    expect(peers[0].socket.readyState).toBe(1);
  });

  test('sockets that never shake hands keep out no peer, and do not delay closing', async () => {
    const tls = makeCertificate();
    const limits = { handshakes: 4, handshakeTimeout: 600_000 };
    const { server, dial, dialTcp, peers } = await startServer({ tls, limits });
    const idle = await Promise.all(Array.from({ length: 12 }, dialTcp));
    await dial({ ca: tls.cert, path: '/peer' });
    expect(peers).toHaveLength(1);
    await until(() => idle.filter(({ closed }) => !closed).length === 3);
    await server.close();
    await until(() => idle.every(({ closed }) => closed));
  });

  test("refuses another certificate's key", async () => {
    const tls = { ...makeCertificate(), key: makeCertificate().key };
    await expect(startServer({ tls })).rejects.toMatchObject({
      code: 'invalid-argument',
      message: expect.stringContaining('its own key'),
    });
  });
});

describe('origins', () => {
  test('keep out other sites, but no client that is not a browser', async () => {
    const { dial, causes } = await startServer({ origins: ['Wallet.example/'] });
    expect((await dial({ origin: 'https://wallet.example' })).frames).toHaveLength(1);
    expect((await dial()).frames).toHaveLength(1);
    const others = ['http://wallet.example', 'https://wallet.example.other.example', 'null'];
    for (const origin of others) expect((await dial({ origin })).error).toMatch(/403/);
    expect(causes).toEqual(['origin', 'origin', 'origin']);
  });

  test('allow any site when absent, and none when empty', async () => {
    const origin = 'https://wallet.example';
    expect((await (await startServer()).dial({ origin })).frames).toHaveLength(1);
    expect((await (await startServer({ origins: [] })).dial({ origin })).error).toMatch(/403/);
  });

  test.each([
    ['\ufeff HTTPS://Wallet.Example:443/ \r\n', 'https://wallet.example'],
    ['wallet.example:8443', 'https://wallet.example:8443'],
    ['localhost:5173', 'http://localhost:5173'],
    ['[::1]:5173', 'http://[::1]:5173'],
    ['https://bücher.example', 'https://xn--bcher-kva.example'],
    ['chrome-extension://ABCdef/', 'chrome-extension://abcdef'],
    ['capacitor://localhost', 'capacitor://localhost'],
    ['http://my_host.example.:8080', 'http://my_host.example.:8080'],
  ])('read %j as %s', (typed, origin) => {
    expect([...checkServerOptions({ origins: [typed] }).origins]).toEqual([origin]);
  });

  test.each([
    ...[',', ';', '"', "'", ')', '!', '..', ':0', '\nb.example', ',https://b.example'].map(
      (end) => `https://wallet.example${end}`,
    ),
    ...[
      'htps://',
      'httpss://',
      'ftp://',
      'file://',
      'https://.',
      'https//',
      'https:/',
      '"https://',
    ].map((start) => `${start}wallet.example`),
    'wallet.example,',
    'https:',
    'chrome-extension://abc(def',
  ])('refuse %j, which no browser sends', (typed) => {
    expect(() => checkServerOptions({ origins: [typed] })).toThrow(
      /^origins\[0\] (is not|has a comma)/,
    );
  });
});

describe('options', () => {
  test.each([
    [{ host: '0.0.0.0' }, /not loopback.*allowPlainWs/],
    [{ host: '::' }, /not loopback/],
    [{ host: '127.0.0.1.example' }, /not loopback/],
    [{ host: '' }, /host must/],
    [{ port: 65_536 }, /port must/],
    [{ allowPlainWs: 'false' }, /true or false/],
    [{ tls: { cert: 'cert.pem', key: 'key.pem' } }, /tls.cert must be the contents/],
    [{ origins: 'https://wallet.example' }, /must be a list/],
    [{ origins: ['*.example'] }, /wildcard/],
    [{ origins: ['null'] }, /origins\[0\] is not/],
    [{ origins: ['wss://issuer.example'] }, /origins\[0\] is not/],
    [{ origins: ['https://a.example/app'] }, /write https:\/\/a.example\./],
    [{ limits: { conections: 1 } }, /no option "conections"/],
    [{ limits: { rate: 0 } }, /limits.rate must/],
    [{ limits: { requests: '5' } }, /limits.requests must/],
    [{ limits: { frameBytes: MAX_WALLET_FRAME + 1 } }, /limits.frameBytes must/],
    [{ limits: { requestBytes: 4096 } }, /at least limits.frameBytes/],
  ])('%j are refused', (options, message) => {
    expect(() => checkServerOptions(options)).toThrow(
      expect.objectContaining({
        code: 'invalid-argument',
        message: expect.stringMatching(message),
      }),
    );
  });

  test.each(['localhost', '127.0.0.2', '::1', '[::1]'])('allow plain ws on %s', (host) => {
    expect(() => checkServerOptions({ host })).not.toThrow();
  });

  test('a port that is taken is named as the cause', async () => {
    const port = Number(new URL((await startServer()).server.url).port);
    await expect(startServer({ port })).rejects.toThrow(/EADDRINUSE.*another host or port/);
  });
});

describe('draining', () => {
  test('turns away what is new, finishes what runs, and keeps peers until the close', async () => {
    const { server, dial, hold, held, causes } = await startServer();
    const [wallet, peer] = [await dial(), await dial({ path: '/peer' })];
    hold();
    wallet.send(1);
    await until(() => held.length === 1);
    let drained = false;
    const draining = server.drain(600_000).then(() => (drained = true));
    expect(await wallet.ask(2)).toMatchObject({ code: 'busy' });
    expect(await (await dial()).closed).toBe(BUSY_CLOSE);
    expect(causes).toEqual(['closing', 'closing']);
    expect(drained).toBe(false);

    held[0].finish();
    await draining;
    peer.socket.ping();
    await once(peer.socket, 'pong');
    await server.close();
    expect(await wallet.answer(1)).toMatchObject({ type: 'reply' });
    await Promise.all([wallet.closed, peer.closed]);
  });

  test('ends with the grace, and the close then aborts what still runs', async () => {
    const { server, dial, hold, held } = await startServer();
    hold();
    (await dial()).send(1);
    await until(() => held.length === 1);
    await server.drain(30);
    expect(held[0].gone.aborted).toBe(false);
    await server.close();
    expect(held[0].gone.aborted).toBe(true);
  });
});
