import { expect, test } from 'vitest';
import { plainName } from './function-names.ts';

test.for<[string, string | null, string?]>([
  ['relax.constprop.0', 'relax'],
  ['memcpy@@GLIBC_2.14', 'memcpy'],
  ['??', null],
  ['<signal handler called>', '<signal handler called>'],
  ['std::vector<double, std::allocator<double> > app::step<double>(double)', 'app::step'],
  ['app::step<double>(double)::{lambda(int)#1}::operator()(int) const', 'app::step::{lambda#1}::operator()'],
  [
    '(anonymous namespace)::Grid<double>::operator()[abi:cxx11](int (*)(int)) [clone .isra.0]',
    'Grid::operator()',
  ],
  ['Log& operator<< <int>(Log&, int const&)', 'operator<<'],
  ['Handle<int>::operator->() const', 'Handle::operator->'],
  ['operator new(unsigned long)', 'operator new'],
  ['std::enable_if<((3)>(2)), void>::type sum<3>(Field&) &&', 'sum'],
  ['Grid::~Grid()', 'Grid::~Grid'],
  ['std::vector<std::pair<int, sum(Field&)', null],
  ['__ocean_mesh_MOD_swap_halo', 'ocean_mesh::swap_halo'],
  ['ocean_mesh_mp_swap_halo_', 'ocean_mesh::swap_halo'],
  ['_QMocean_meshPswap_halo', 'ocean_mesh::swap_halo'],
  ['MAIN__', 'main program'],
  ['relax_', 'relax', '/src/relax.F90'],
  ['relax_', 'relax_', '/src/relax.c'],
])('%s reads %s', ([symbol, plain, source]) => {
  expect(plainName(symbol, source)).toBe(plain);
});
