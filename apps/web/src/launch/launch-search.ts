/** `?like=ID` starts the form from that run. */
export function parseLaunchSearch({ like }: Record<string, unknown>): { like?: string | undefined } {
  return { like: typeof like === 'string' ? like : undefined };
}
