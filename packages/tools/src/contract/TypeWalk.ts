import ts from 'typescript';
import type { Direction } from './addSchema';
import { Surface } from './Surface';

const { SymbolFlags, TypeFlags, SignatureKind, ModifierFlags } = ts;

const isForeign = (node: ts.Node) =>
  node.getSourceFile().fileName.includes('/node_modules/');

/** The routes' own record holds these. */
const isFromOpenApi = (node: ts.Node) =>
  node.getSourceFile().fileName.includes('openapi.generated.');

/** Records types, and those that they lead to. */
export class TypeWalk {
  readonly surface = new Surface();
  private readonly names = new Map<ts.Type, string>();
  private readonly open = new Set<ts.Type>();

  constructor(private readonly checker: ts.TypeChecker) {}

  /** An exported object type is recorded once for each direction, and referred to elsewhere. */
  name(type: ts.Type, name: string): void {
    const isObject = type.flags & (TypeFlags.Object | TypeFlags.Intersection);
    if (isObject && !this.names.has(type)) this.names.set(type, name);
  }

  add(path: string[], type: ts.Type, direction: Direction): void {
    const name = this.names.get(type);
    if (!name) return this.expand(path, type, direction);
    this.claim(path, name, direction);
    const root = `${name} (${direction})`;
    if (this.surface.paths.has(root)) return undefined;
    this.surface.add([root]);
    return this.expand([root], type, direction);
  }

  private claim(path: string[], type: string, direction: Direction): void {
    this.surface.add(path, direction === 'in' ? type : `gives:${type}`);
  }

  private expand(path: string[], type: ts.Type, direction: Direction): void {
    const { checker } = this;
    const foreign = foreignName(type);
    if (type.isStringLiteral() || type.isNumberLiteral()) {
      this.surface.add(path, `=${JSON.stringify(type.value)}`);
    } else if (checker.isArrayType(type) || checker.isTupleType(type)) {
      this.claim(path, 'array', direction);
      for (const item of checker.getTypeArguments(type as ts.TypeReference))
        this.add([...path, '[]'], item, direction);
    } else if (foreign) {
      this.claim(path, foreign, direction);
      this.addArguments(path, type, direction);
    } else if (type.isUnion()) {
      for (const member of type.types) this.add(path, member, direction);
    } else if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection))) {
      this.claim(path, checker.typeToString(type), direction);
    } else if (!this.open.has(type)) {
      this.open.add(type);
      this.addMembers(path, type, direction);
      this.open.delete(type);
    }
  }

  private addArguments(path: string[], type: ts.Type, direction: Direction) {
    const { typeArguments = type.aliasTypeArguments } =
      type as ts.TypeReference;
    typeArguments?.forEach((argument, index) => {
      const at = [...path, `<${index}>`];
      // Backstage's extensions have vast types. Their ids are what an app's config names.
      if (foreignName(type)?.endsWith('Plugin'))
        for (const { name } of argument.getProperties())
          this.surface.add([...at, name]);
      else this.add(at, argument, direction);
    });
  }

  private addMembers(path: string[], type: ts.Type, direction: Direction) {
    const { checker } = this;
    this.surface.add(path);
    for (const member of type.getProperties().filter(isOwnAndPublic)) {
      const at = [...path, member.name];
      const required = !(member.flags & SymbolFlags.Optional);
      this.surface.add(
        at,
        required && (direction === 'in' ? 'required' : 'always'),
      );
      this.add(at, checker.getTypeOfSymbol(member), direction);
    }
    const values = type.getStringIndexType();
    if (values) this.add([...path, '*'], values, direction);

    for (const kind of [SignatureKind.Call, SignatureKind.Construct])
      for (const signature of checker.getSignaturesOfType(type, kind))
        this.addSignature(path, signature, direction);
  }

  private addSignature(
    path: string[],
    signature: ts.Signature,
    direction: Direction,
  ) {
    const { checker } = this;
    signature.parameters.forEach((parameter, index) => {
      const at = [...path, `parameter ${index + 1}`];
      const node = parameter.valueDeclaration;
      const required =
        node &&
        ts.isParameter(node) &&
        !checker.isOptionalParameter(node) &&
        !node.dotDotDotToken;
      this.surface.add(at, required && direction === 'out' && 'required');
      this.add(
        at,
        checker.getTypeOfSymbol(parameter),
        direction === 'in' ? 'out' : 'in',
      );
    });
    this.add([...path, 'result'], signature.getReturnType(), direction);
  }
}

/** Types such as Partial and Record only reshape ours, so they do not count. */
function foreignName(type: ts.Type): string | undefined {
  const { aliasSymbol, symbol } = type;
  const named =
    aliasSymbol && !type.aliasTypeArguments?.length ? aliasSymbol : symbol;
  return named?.declarations?.some(isForeign) && !named.name.startsWith('__')
    ? named.name
    : undefined;
}

function isOwnAndPublic({ name, valueDeclaration: node }: ts.Symbol): boolean {
  if (name === 'prototype' || /^(#|__[#@])/.test(name)) return false;
  return (
    !node ||
    !(
      isForeign(node) ||
      isFromOpenApi(node) ||
      ts.getCombinedModifierFlags(node) &
        ModifierFlags.NonPublicAccessibilityModifier
    )
  );
}
