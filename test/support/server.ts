import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A loopback server for one test. It gives its address. */
export async function serve(handle, tunnel) {
  const server = createServer(handle);
  if (tunnel) server.on('connect', tunnel);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

export const page =
  (body, headers = {}, status = 200) =>
  (_request, response) =>
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);

export const redirect = (location) => page('', { location }, 302);

/** Serves each path with its own handler, and 404 for the rest. */
export function serveRoutes(routes) {
  return serve((request, response) => (routes[request.url] ?? page('gone', {}, 404))(request, response));
}
