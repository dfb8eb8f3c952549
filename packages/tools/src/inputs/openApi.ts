import { parse } from 'yaml';
import { readRepoFile } from '../paths';
import { resolveRef, type Schema } from './Schema';

export const OPENAPI_FILE = 'plugins/throughline-common/openapi.yaml';

type OrRef<T> = T | { $ref: string };

interface Parameter {
  name: string;
  in: string;
  required?: boolean;
  schema: Schema;
}

interface Body {
  required?: boolean;
  content?: Record<string, { schema?: Schema }>;
}

interface Operation {
  operationId: string;
  summary: string;
  description?: string;
  parameters?: OrRef<Parameter>[];
  requestBody?: OrRef<Body>;
  responses: Record<string, OrRef<Body>>;
}

interface OpenApi {
  paths: Record<
    string,
    Record<string, Operation> & Pick<Operation, 'parameters'>
  >;
}

export interface Route {
  /** Such as `GET /apps`. */
  name: string;
  operationId: string;
  summary: string;
  description?: string;
  parameters: Parameter[];
  body?: Body;
  responses: Array<[status: string, body: Body]>;
}

export interface Api {
  document: object;
  routes: Route[];
}

export function readApi(text: string = readRepoFile(OPENAPI_FILE)): Api {
  const document: OpenApi = parse(text, { maxAliasCount: -1 });
  const follow = <T extends object>(value: OrRef<T>): T =>
    '$ref' in value ? resolveRef<T>(document, value.$ref) : value;

  const routes = Object.entries(document.paths).flatMap(
    ([path, { parameters: shared = [], ...operations }]) =>
      Object.entries(operations).map(([method, operation]): Route => ({
        name: `${method.toUpperCase()} ${path}`,
        operationId: operation.operationId,
        summary: operation.summary,
        description: operation.description,
        parameters: [...shared, ...(operation.parameters ?? [])].map(follow),
        body: operation.requestBody && follow(operation.requestBody),
        responses: Object.entries(operation.responses).map(([status, body]) => [
          status,
          follow(body),
        ]),
      })),
  );
  return { document, routes };
}
