declare const WebAssembly: { Memory: new (size: { initial: number }) => object };

/**
 * tRPC uses the globals `Response` and `FormData`. In Node 20, that also starts the WebAssembly parser of `fetch`, which
 * reserves 10 GB of addresses. Under `ulimit -v` that is a rejection which nothing handles. Only OpenID Connect calls `fetch`.
 */
export function tolerateSmallAddressSpace(): void {
  try {
    void new WebAssembly.Memory({ initial: 1 });
  } catch {
    process.once('unhandledRejection', (error) => {
      if (!(error instanceof RangeError)) throw error;
    });
  }
}
