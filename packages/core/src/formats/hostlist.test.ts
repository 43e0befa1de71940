import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatHostlist, parseHostfile, parseHostlist } from './hostlist.ts';

test.for([
  ['n[01-04,07]', 'n01 n02 n03 n04 n07'],
  ['r[1-2]n[09-10]-ib', 'r1n09-ib r1n10-ib r2n09-ib r2n10-ib'],
  ['n[8-10],gpu[1,3], login.site.org', 'n8 n9 n10 gpu1 gpu3 login.site.org'],
  ['b:4,a:2,b', 'b a'],
  ['a b\n10.0.0.[1-2],', 'a b 10.0.0.1 10.0.0.2'],
] as const)('%s', ([text, hosts]) => {
  expect(parseHostlist(text).join(' ')).toBe(hosts);
});

test.for([
  ['', 'names no host'],
  ['n[1-3', 'is not a host name'],
  ['n[3-1]', 'runs backwards'],
  ['n[a-c]', 'where a number or a range belongs'],
  ['n[]', 'where a number or a range belongs'],
  ['-oProxyCommand=x', 'is not a host name'],
  ['n1;reboot', 'is not a host name'],
  ['n[1-999999999999]', 'more than 16,384 hosts'],
  ['a[1-200]b[1-200]', 'more than 16,384 hosts'],
] as const)('"%s" is refused', ([text, cause]) => {
  expect(() => parseHostlist(text)).toThrow(cause);
});

test('a hostfile may have comments, blank lines, CRLF, and the settings of either launcher', () => {
  const lines = ['\uFEFF# rack 1', 'n1 slots=4 max-slots=8', '', '  n2:4  # slow', 'n3:2:binding=user:0,1'];
  const more = ['ada@n4\tslots = 2', 'n5 ifhn=n5-ib', 'n1', 'g[1-3]', '^g2'];
  expect(parseHostfile([...lines, ...more].join('\r\n')).join(' ')).toBe('n1 n2 n3 n4 n5 g1 g3');
});

test("a hostfile's mistake names its line", () => {
  expect(() => parseHostfile('n1\n\nn[2\n')).toThrow('line 3: "n[2"');
  expect(() => parseHostfile('# none\n')).toThrow('names no host');
});

test('a list is written in ranges', () => {
  expect(formatHostlist(['n07', 'login', 'n02', 'n01', 'g9', 'g10', 'x1'])).toBe(
    'g[9-10],n[01-02,07],x1,login',
  );
});

test('a list reads back as it was written', () => {
  const host = fc.stringMatching(/^(n|r[12]n|a-)0{0,2}\d{0,2}(-ib)?$/);
  fc.assert(
    fc.property(fc.uniqueArray(host, { minLength: 1, maxLength: 60 }), (hosts) => {
      expect(parseHostlist(formatHostlist(hosts)).toSorted()).toEqual(hosts.toSorted());
    }),
    { seed: 1 },
  );
});
