const OFFSET = /\S+\+0x[\da-f]+$/;

/** `libx.so+0x1a2`, of a site that has no source line, or has none yet. */
export function offsetIn(site: string | null): string | undefined {
  return OFFSET.exec(site ?? '')?.[0];
}
