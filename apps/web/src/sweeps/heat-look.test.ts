import { expect, test } from 'vitest';
import { heatLookOf } from './heat-look.ts';

test.for([
  [50, 'MB/s', true, '−50%', 'red', 3],
  [200, 'us', true, '+100%', 'red', 3],
  [90, 'msg/s', true, '−10%', 'red', 1],
  [50, 'MB/s', false, '−50%', 'amber', 2],
  [200, 'MB/s', false, '+100%', 'blue', 2],
  [50, 'us', true, '−50%', 'blue', 2],
  [0, 'MB/s', false, '−100%', 'amber', 2],
  [102, 'us', false, '+2%', 'amber', 0],
] as const)(
  '%d %s against 100, where a regression is %s, reads %s',
  ([value, unit, isRegression, text, hue, shade]) => {
    expect(heatLookOf(value, 100, unit, isRegression)).toEqual({ text, hue, shade });
  },
);
