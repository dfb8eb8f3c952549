import ts from 'typescript';
import type { EntryPoint } from '../inputs/entryPoints';
import type { Surface } from './Surface';
import { TypeWalk } from './TypeWalk';

const { SymbolFlags } = ts;

/** What each entry point exports, down to each member and parameter. Other projects' types are recorded by name. */
export function exportsSurface(
  entries: Pick<EntryPoint, 'specifier' | 'declarations'>[],
): Surface {
  const program = ts.createProgram(
    entries.map(({ declarations }) => declarations),
    {
      strict: true,
      types: [],
      jsx: ts.JsxEmit.ReactJSX,
      target: ts.ScriptTarget.ES2023,
      module: ts.ModuleKind.ESNext,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
    },
  );
  const checker = program.getTypeChecker();
  const walk = new TypeWalk(checker);

  const exported = entries.flatMap(({ specifier, declarations }) => {
    const file = program.getSourceFile(declarations);
    const module = file && checker.getSymbolAtLocation(file);
    if (!module) throw new Error(`${declarations} is missing. Run tsc.`);
    return checker.getExportsOfModule(module).map(symbol => ({
      path: [specifier, symbol.name],
      symbol:
        symbol.flags & SymbolFlags.Alias
          ? checker.getAliasedSymbol(symbol)
          : symbol,
    }));
  });
  for (const { path, symbol } of exported)
    if (symbol.flags & SymbolFlags.Type)
      walk.name(checker.getDeclaredTypeOfSymbol(symbol), path[1]);
  for (const { path, symbol } of exported) {
    if (symbol.flags & SymbolFlags.Type) {
      walk.surface.add(path, 'type');
      walk.add(path, checker.getDeclaredTypeOfSymbol(symbol), 'out');
    }
    if (symbol.flags & SymbolFlags.Value) {
      walk.surface.add(path, 'value');
      walk.add(path, checker.getTypeOfSymbol(symbol), 'out');
    }
  }
  return walk.surface;
}
