import { gzipSync } from 'node:zlib';
import { MockAgent } from 'undici';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readSource } from '../../src/sources/read-source.js';
import { page, redirect, serve, serveRoutes } from '../support/server.js';

const GOOD = '<html><body><h1>Upgrading</h1><p>The spin function was removed.</p></body></html>';
const SETTINGS = {
  policy: { production: false, allowlist: {} },
  timeoutSeconds: 20,
  allowRedirectHosts: [],
};

const read = async (url, settings = {}) =>
  (await readSource({ url, label: 'guide' }, { ...SETTINGS, ...settings }))[0].entry;

describe('from a loopback server', () => {
  test('a host is looked up once, and the connection goes to that answer', async () => {
    const { port } = new URL(await serveRoutes({ '/a': redirect('/b'), '/b': page(GOOD) }));
    const resolveHost = vi.fn(async () => ['127.0.0.1']);
    expect((await read(`http://localhost:${port}/a`, { resolveHost })).fetch_status).toBe('success');
    expect(resolveHost.mock.calls).toEqual([['localhost']]);
  });

  test('redirects and a meta refresh are followed, and the final address is recorded', async () => {
    const refresh = page('<html><head><meta http-equiv="refresh" content="0; url=/c"></head></html>');
    const site = await serveRoutes({ '/a': redirect('/b'), '/b': refresh, '/c': page(GOOD) });
    expect(await read(`${site}/a`)).toMatchObject({
      fetch_status: 'success',
      final_url: `${site}/c`,
      http_status: 200,
    });
  });

  test.each([
    ['a 404', page('gone', {}, 404), 'HTTP_ERROR', '404'],
    ['a loop', redirect('/guide'), 'REDIRECT_REFUSED', 'more than 10'],
    ['a redirect to a file', redirect('file:///guide.md'), 'REDIRECT_REFUSED', 'not a web address'],
    [
      'an empty shell',
      page('<html><body><div id="root"></div><script src="a.js"></script></body></html>'),
      'SUSPECTED_SOFT_404',
      'save the page',
    ],
    [
      'a login wall',
      page('<html><body><h1>Welcome</h1><form><input type="password"></form></body></html>'),
      'PAYWALL',
      'save the page',
    ],
    [
      'a soft 404',
      page('<html><title>Page not found | Widget</title><body><p>Sorry.</p></body></html>'),
      'SUSPECTED_SOFT_404',
      'not found',
    ],
    ['payment required', page('', {}, 402), 'PAYWALL', '402'],
    [
      'a small download that unpacks past the limit',
      page(gzipSync(Buffer.alloc(40 * 2 ** 20, 'a')), { 'content-encoding': 'gzip' }),
      'TOO_LARGE',
      '32 MiB',
    ],
  ])('%s fails by name', async (_name, handler, error_type, words) => {
    const entry = await read(`${await serve(handler)}/guide`);
    expect(entry).toMatchObject({
      fetch_status: 'error',
      content_hash: null,
      error_type,
      error_message: expect.stringContaining(words),
    });
  });

  test('a body that never ends is a timeout', async () => {
    const site = await serve((_request, response) => response.write('<html>'));
    expect((await read(site, { timeoutSeconds: 0.2 })).error_type).toBe('TIMEOUT');
  });

  test('a busy server is tried again, unless Retry-After lies beyond the timeout', async () => {
    const replies = [
      page('', { 'retry-after': '0' }, 429),
      page('', { 'retry-after': '0' }, 503),
      page(GOOD),
      page('', { 'retry-after': '3600' }, 429),
      page(GOOD),
    ];
    const site = await serve((request, response) => replies.shift()(request, response));
    expect((await read(site)).fetch_status).toBe('success');
    expect((await read(site)).http_status).toBe(429);
    expect(replies).toHaveLength(1);
  });

  test('HTTP_PROXY and HTTPS_PROXY are used, except for NO_PROXY', async () => {
    const asked = [];
    const site = await serve(page(GOOD));
    const proxy = await serve(
      (request, response) => asked.push(request.url) && page(GOOD)(request, response),
      (request, socket) => asked.push(`CONNECT ${request.url}`) && socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'),
    );
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('HTTP_PROXY', proxy);
    vi.stubEnv('HTTPS_PROXY', proxy);
    await read(`${site}/a`);
    await read(site.replace('http:', 'https:'));
    vi.stubEnv('NO_PROXY', '127.0.0.1');
    expect((await read(`${site}/b`)).fetch_status).toBe('success');
    expect(asked).toEqual([`${site}/a`, `CONNECT ${new URL(site).host}`]);
  });
});

describe('with the network mocked, so that nothing connects', () => {
  function mocked(replies, settings = {}) {
    const dispatcher = new MockAgent();
    dispatcher.disableNetConnect();
    for (const [address, location] of Object.entries(replies)) {
      const { origin, pathname } = new URL(address);
      dispatcher
        .get(origin)
        .intercept({ path: pathname })
        .reply(location ? 302 : 200, location ? '' : GOOD, { headers: location ? { location } : {} });
    }
    return {
      dispatcher,
      resolveHost: async (host) => (host === 'inside.example' ? ['10.0.0.7'] : ['203.0.113.7']),
      ...settings,
    };
  }

  test.each([
    '127.0.0.1',
    '10.1.2.3',
    '169.254.0.1',
    '[::1]',
    '[::ffff:192.168.0.1]',
    '0x7f.1',
    'localhost',
    'inside.example',
  ])('a public address may not redirect to %s', async (host) => {
    const entry = await read(
      'https://docs.example/guide',
      mocked({ 'https://docs.example/guide': `http://${host}/guide` }),
    );
    expect(entry).toMatchObject({
      error_type: 'REDIRECT_REFUSED',
      error_message: expect.stringContaining('private address'),
    });
  });

  test("a GitHub blob is read from the file's own address", async () => {
    const raw = 'https://raw.githubusercontent.com/o/r/main/GUIDE.md';
    expect(await read('https://github.com/o/r/blob/main/GUIDE.md', mocked({ [raw]: null }))).toMatchObject({
      fetch_status: 'success',
      final_url: raw,
    });
  });

  test('a known paywall is refused without a request', async () => {
    expect((await read('https://dl.acm.org/doi/1', mocked({}))).error_type).toBe('PAYWALL');
  });

  test('in production, the first address and the last must both be on the allow-list', async () => {
    const settings = {
      policy: { production: true, allowlist: { allowed_domains: ['docs.example'] } },
      allowRedirectHosts: ['blog.example'],
    };
    const replies = {
      'https://docs.example/a': null,
      'https://docs.example/b': 'https://blog.example/b',
      'https://blog.example/b': null,
    };
    expect(await read('https://docs.example/a', mocked(replies, settings))).toMatchObject({ is_official: true });
    for (const url of ['https://docs.example/b', 'http://docs.example/a', 'https://forum.docs.example/a']) {
      expect(await read(url, mocked(replies, settings))).toMatchObject({
        error_type: 'POLICY_REJECTED',
        is_official: false,
      });
    }
  });
});
