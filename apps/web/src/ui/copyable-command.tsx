import { useRef, useState, type ReactNode } from 'react';
import { Icon } from './icon.tsx';

export function CopyableCommand({ command }: { command: string }): ReactNode {
  const code = useRef<HTMLElement>(null);
  const [isCopied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(command);
      setCopied(true);
    } catch {
      // The browser withholds the clipboard, so leave the command ready for Ctrl-C.
      if (code.current) getSelection()?.selectAllChildren(code.current);
    }
  }

  return (
    <div className="copyable-command">
      <code ref={code}>{command}</code>
      <button type="button" className="button" onClick={() => void copy()} onBlur={() => setCopied(false)}>
        <Icon name={isCopied ? 'check' : 'copy'} />
        {isCopied ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}
