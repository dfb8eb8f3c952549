import { assertDriversWhole } from './assertDriversWhole';

const [git, flux] = [{ name: 'git' }, { name: 'flux' }];

it('accepts drivers that have both halves, in any order', () => {
  expect(() => assertDriversWhole([git, flux], [flux, git])).not.toThrow();
});

it.each([
  ['"flux" has a definition but no runtime', [git, flux], [git]],
  ['"flux" has a runtime but no definition', [git], [git, flux]],
])('says that %s', (message, definitions, runtimes) => {
  expect(() => assertDriversWhole(definitions, runtimes)).toThrow(message);
});
