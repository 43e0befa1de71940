import { useEffect, useRef, type CanvasHTMLAttributes, type ReactNode } from 'react';
import { useTheme } from '../theme/theme-store.ts';

export interface DrawContext {
  context: CanvasRenderingContext2D;
  /** Of a variable in colors.css, such as `red-wash`. */
  color: (variable: string) => string;
  width: number;
  height: number;
}

interface CanvasProps extends CanvasHTMLAttributes<HTMLCanvasElement> {
  width: number;
  height: number;
  /** Draws in CSS pixels. It is called again when it, the size, the font or the theme changes. */
  draw: (drawing: DrawContext) => void;
}

export function Canvas({ width, height, draw, style, ...attributes }: CanvasProps): ReactNode {
  const ref = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const paint = (): void => {
      const canvas = ref.current;
      const context = canvas?.getContext('2d');
      if (!canvas || !context || width === 0) return;
      canvas.width = Math.round(width * devicePixelRatio);
      canvas.height = Math.round(height * devicePixelRatio);
      context.scale(devicePixelRatio, devicePixelRatio);
      context.font = `500 11px ${getComputedStyle(canvas).fontFamily}`;
      context.textBaseline = 'middle';
      draw({ context, color: createPalette(canvas), width, height });
    };
    paint();
    document.fonts.addEventListener('loadingdone', paint);
    const unsubscribe = useTheme.subscribe(paint);
    return () => {
      document.fonts.removeEventListener('loadingdone', paint);
      unsubscribe();
    };
  }, [width, height, draw]);
  return <canvas ref={ref} style={{ display: 'block', width: '100%', height, ...style }} {...attributes} />;
}

/** A canvas cannot read `light-dark()`, so the element's own style resolves each variable. */
function createPalette(element: HTMLElement): DrawContext['color'] {
  const colors = new Map<string, string>();
  return (variable) => {
    const known = colors.get(variable);
    if (known) return known;
    element.style.color = `var(--${variable})`;
    const { color } = getComputedStyle(element);
    colors.set(variable, color);
    return color;
  };
}
