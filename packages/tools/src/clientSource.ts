import type { Api, Route } from './inputs/openApi';
import { nameOf, type Schema, resolveRef } from './inputs/Schema';

const SCALARS: Record<string, string | undefined> = {
  string: 'string',
  boolean: 'boolean',
  integer: 'number',
  number: 'number',
};

/**
 * The source of `ThroughlineClient`. Each route is a method named for its `operationId`, which takes the path's
 * parameters, then the query and the body if the route has them, then the options.
 */
export function clientSource({ document, routes }: Api): string {
  return `// Written from openapi.yaml by npm run generate.

import { send, type RequestOptions, type ThroughlineClientOptions } from './send';
import type * as api from './types';

/** Calls the routes of \`openapi.yaml\`. A refusal throws Backstage's \`ResponseError\`. */
export class ThroughlineClient {
  readonly #backend: ThroughlineClientOptions;

  constructor(options: ThroughlineClientOptions) {
    this.#backend = options;
  }
${routes.map(route => methodSource(route, document)).join('')}}
`;
}

function methodSource(route: Route, document: object): string {
  const [verb, template] = route.name.split(' ');
  const typeOf = (what: string, schema: Schema = {}): string => {
    const type = schema.$ref
      ? `api.${nameOf(schema.$ref)}`
      : SCALARS[String(schema.type)];
    if (type) return type;
    throw new Error(
      `The client has no type for ${what} of ${route.name}. In openapi.yaml, give it a $ref to one of components/schemas.`,
    );
  };
  const unsent = route.parameters.find(
    each => each.in !== 'path' && each.in !== 'query',
  );
  if (unsent)
    throw new Error(
      `The client cannot send the ${unsent.in} ${unsent.name} of ${route.name}. In openapi.yaml, move it to the path, the query or the body.`,
    );

  const placeOf = ({ name }: { name: string }) => template.indexOf(`{${name}}`);
  const path = route.parameters
    .filter(each => each.in === 'path')
    .sort((a, b) => placeOf(a) - placeOf(b));
  const query = route.parameters.filter(each => each.in === 'query');

  const signature = path.map(
    ({ name, schema }) => `${name}: ${typeOf(name, schema)}`,
  );
  const params =
    path.length > 0
      ? [`path: { ${path.map(({ name }) => name).join(', ')} }`]
      : [];
  if (query.length > 0) {
    const fields = query.map(
      ({ name, required, schema }) =>
        `${name}${required ? '' : '?'}: ${typeOf(name, schema)}`,
    );
    const needed = query.some(({ required }) => required);
    signature.push(`query: { ${fields.join('; ')} }${needed ? '' : ' = {}'}`);
    params.push('query');
  }
  const init = params.length > 0 ? [`params: { ${params.join(', ')} }`] : [];
  if (route.body) {
    const schema = jsonOf(route.body);
    const needed =
      schema?.$ref &&
      resolveRef<Schema>(document, schema.$ref).required?.length;
    signature.push(
      `request: ${typeOf('the body', schema)}${needed ? '' : ' = {}'}`,
    );
    init.push('body: request');
  }
  signature.push('options?: RequestOptions');
  const reply = route.responses.find(([status]) => status.startsWith('2'));
  const replyRef = jsonOf(reply?.[1])?.$ref;
  const otherReplies = route.responses.flatMap(([status, body]) =>
    replyRef && /^[45]\d\d$/.test(status) && jsonOf(body)?.$ref === replyRef
      ? {
          status: Number(status),
          keys: resolveRef<Schema>(document, replyRef).required ?? [],
        }
      : [],
  );
  const others =
    otherReplies.length > 0 ? `, ${JSON.stringify(otherReplies)}` : '';

  return `
  /** ${route.summary} */
  ${route.operationId}(${signature.join(', ')}): Promise<${typeOf('the reply', jsonOf(reply?.[1]))}> {
    return send(this.#backend, options, client => client.${verb}('${template}'${init.length > 0 ? `, { ${init.join(', ')} }` : ''})${others});
  }
`;
}

function jsonOf(body: Route['body']): Schema | undefined {
  return body?.content?.['application/json']?.schema;
}
