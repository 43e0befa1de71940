import type { ReactNode } from 'react';
import { useKeys } from '../keys/use-key.ts';
import { Icon } from '../ui/icon.tsx';
import { chooseTheme, useTheme } from './theme-store.ts';

export function ThemeSwitch(): ReactNode {
  const other = useTheme() === 'dark' ? 'light' : 'dark';
  const label = `Use the ${other} theme`;
  useKeys({ t: () => chooseTheme(other) });
  return (
    <button
      type="button"
      className="button quiet"
      aria-label={label}
      title={label}
      onClick={() => chooseTheme(other)}
    >
      <Icon name={other === 'dark' ? 'moon' : 'sun'} />
    </button>
  );
}
