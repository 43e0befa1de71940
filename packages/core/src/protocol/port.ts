/** Of a server that listens. */
export function portOf(server: { address(): { port: number } | string | null }): number {
  const address = server.address();
  return typeof address === 'object' && address ? address.port : 0;
}
