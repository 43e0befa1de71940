/** A certificate for localhost, and nginx in front of a hub, both on loopback. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Sandbox } from './sandbox.ts';
import { deployTool } from './tools.ts';
import { until } from './until.ts';

export const proxyTools = ['openssl', deployTool('nginx')];

export function makeCertificate({ folder }: Sandbox): { cert: string; key: string } {
  const [cert, key] = [join(folder, 'hub.crt'), join(folder, 'hub.key')];
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'];
  const kind = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256'];
  execFileSync('openssl', ['req', '-x509', '-nodes', ...kind, ...subject, '-out', cert, '-keyout', key], {
    stdio: 'pipe',
  });
  return { cert, key };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Serves `target` at https://localhost:PORT/tools/rankwatch/, as docs/fleet.md shows it. */
export async function startProxy(
  sandbox: Sandbox,
  port: number,
  target: string,
  { cert, key }: ReturnType<typeof makeCertificate>,
) {
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${sandbox.folder};`,
  );
  // As root, nginx looks for a group that Debian does not have.
  const user = process.getuid?.() === 0 ? 'user root;' : '';
  const file = join(sandbox.folder, 'nginx.conf');
  writeFileSync(
    file,
    `${user} daemon off; master_process off; pid ${sandbox.folder}/nginx.pid; events {}
    http { access_log off; ${folders.join(' ')}
      server { listen 127.0.0.1:${port} ssl; ssl_certificate ${cert}; ssl_certificate_key ${key};
        location /tools/rankwatch/ {
          proxy_pass ${target};
          proxy_http_version 1.1;
          proxy_set_header Upgrade $http_upgrade;
          proxy_set_header Connection $http_connection;
        } } }`,
  );
  const nginx = sandbox.start([deployTool('nginx'), '-e', 'stderr', '-c', file]);
  const answers = () =>
    new Promise((resolve) => {
      const socket = connect(port, '127.0.0.1').on('error', () => resolve(false));
      socket.on('connect', () => resolve(socket.destroy()));
    });
  await until(() => `nginx: ${nginx.stderr}`, answers);
}
