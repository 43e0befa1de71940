/** What one tab remembers while it is away at a provider. Where storage is forbidden, it remembers nothing. */
type Item = 'verifier' | 'return-to' | 'renewals';

export function readFromTab(item: Item): string | null {
  try {
    return sessionStorage.getItem(`rankwatch.${item}`);
  } catch {
    return null;
  }
}

export function writeToTab(item: Item, value: string | null): void {
  try {
    if (value === null) sessionStorage.removeItem(`rankwatch.${item}`);
    else sessionStorage.setItem(`rankwatch.${item}`, value);
  } catch {
    // A caller that needs the value reads it back.
  }
}
