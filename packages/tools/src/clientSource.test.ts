import { stringify } from 'yaml';
import { clientSource } from './clientSource';
import { readApi } from './inputs/openApi';

const json = (schema: object) => ({
  content: { 'application/json': { schema } },
});
const named = (name: string) => json({ $ref: `#/components/schemas/${name}` });
const parameter = (
  name: string,
  where: string,
  type = 'string',
  rest = {},
) => ({
  name,
  in: where,
  schema: { type },
  ...rest,
});

function sourceOf(operation: object): string {
  const post = {
    operationId: 'call',
    summary: 'Call',
    responses: { 200: named('Reply') },
    ...operation,
  };
  const schemas = { Reply: {}, Loose: {}, Strict: { required: ['reason'] } };
  return clientSource(
    readApi(
      stringify({
        paths: { '/apps/{app}/releases/{release}': { post } },
        components: { schemas },
      }),
    ),
  );
}

describe("the client's method for a route", () => {
  it.each([
    [
      "takes the path's parameters in the path's order",
      {
        parameters: [
          parameter('release', 'path', 'integer'),
          parameter('app', 'path'),
        ],
      },
      'app: string, release: number',
    ],
    [
      'needs no query if no parameter is required',
      { parameters: [parameter('mine', 'query', 'boolean')] },
      'query: { mine?: boolean } = {}',
    ],
    [
      'needs the query if a parameter is required',
      { parameters: [parameter('q', 'query', 'string', { required: true })] },
      'query: { q: string }',
    ],
    [
      'needs no body if no field is required',
      { requestBody: named('Loose') },
      'request: api.Loose = {}',
    ],
    [
      'needs the body if a field is required',
      { requestBody: named('Strict') },
      'request: api.Strict',
    ],
  ])('%s', (_, operation, parameters) => {
    expect(sourceOf(operation)).toContain(
      `call(${parameters}, options?: RequestOptions): Promise<api.Reply>`,
    );
  });

  it.each([
    [{ requestBody: json({ type: 'object' }) }, 'no type for the body'],
    [{ responses: { 204: {} } }, 'no type for the reply'],
    [
      { parameters: [parameter('etag', 'header')] },
      'cannot send the header etag',
    ],
  ])('is refused for %j', (operation, message) => {
    expect(() => sourceOf(operation)).toThrow(`${message} of POST /apps/`);
  });
});
