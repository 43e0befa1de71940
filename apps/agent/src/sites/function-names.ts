/** A function's name as its author would write it. The tools have undone C++'s mangling, but not Fortran's. */

const FORTRAN_SOURCE = /\.f(or|pp|\d\d)?$/i;
/** gfortran's, Intel's and flang's names for a procedure of a module. */
const MODULE_PROCEDURES = [
  /^__([a-z]\w*?)_MOD_(\w+)$/,
  /^([a-z][a-z\d_]*?)_mp_([a-z\d_]+)_$/,
  /^_QM([a-z\d_]+)P([a-z\d_]+)$/,
];
const COMPILER_SUFFIXES = /(\.(\d+|constprop|isra|part|cold|lto_priv|llvm))+$/;
const CXX_NOISE = /\(anonymous namespace\)::|\[abi:\w+\]| \[clone [^\]]*\]/g;
const CXX_TOKENS = /\boperator(?:\(\)|[<>=-]+| [\w:]+)|[()<>]|\w+|[^]/g;

/** Null where the tool knew none. */
export function plainName(symbol: string | undefined, sourcePath = ''): string | null {
  if (!symbol || symbol === '??') return null;
  const name = symbol.replace(/@.*$/, '').replace(COMPILER_SUFFIXES, '');
  if (name === 'MAIN__' || name === '_QQmain') return 'main program';
  for (const pattern of MODULE_PROCEDURES) if (pattern.test(name)) return name.replace(pattern, '$1::$2');
  if (FORTRAN_SOURCE.test(sourcePath)) return name.replace(/(?<=\w)_$/, '');
  return /^[^<].*[(<[]/.test(name) ? withoutTypes(name) : name;
}

/** Of a C++ function, which loses its return type, its parameters and its templates' arguments. */
function withoutTypes(signature: string): string | null {
  let kept = '';
  let [parentheses, angles] = [0, 0];
  for (const [token] of signature.replace(CXX_NOISE, '').matchAll(CXX_TOKENS)) {
    if (token === '(' || token === ')') parentheses += token === '(' ? 1 : -1;
    else if (parentheses > 0) continue;
    else if (token === '<' || token === '>') angles += token === '<' ? 1 : -1;
    else if (angles === 0) kept += token;
  }
  // What is left of a name that was cut short could be its return type.
  if (parentheses !== 0 || angles !== 0) return null;
  const words = kept
    .replace(/ (const|volatile|&&?)(?!\w)/g, '')
    .trim()
    .split(/(?<!\boperator) /);
  return words.at(-1) || null;
}
