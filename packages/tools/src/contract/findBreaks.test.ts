import { Command } from 'commander';
import { parse, stringify } from 'yaml';
import { OPENAPI_FILE, readApi } from '../inputs/openApi';
import { readRepoFile } from '../paths';
import { findBreaks } from './findBreaks';
import { Surface } from './Surface';
import { cliSurface, formatsSurface, routesSurface } from './surfaces';

const breaks = (before: Surface, after: Surface) =>
  findBreaks(Surface.parse(before.toString()), after).map(
    ({ path, what }) => `${path} ${what}`,
  );

describe('a change to a format', () => {
  const change = (edit: (schema: any) => unknown) => {
    const schema = {
      type: 'object',
      properties: {
        name: { type: 'string', maxLength: 63 },
        mode: { type: 'string', enum: ['a', 'b'] },
        ports: {
          type: 'array',
          items: { type: 'object', properties: { port: { type: 'integer' } } },
        },
      },
    };
    const before = formatsSurface({ spec: schema });
    edit(schema);
    return breaks(before, formatsSurface({ spec: schema }));
  };

  it.each<[string, (schema: any) => unknown]>([
    ['spec > ports is gone', s => delete s.properties.ports],
    ['spec > name has gained "required"', s => (s.required = ['name'])],
    [
      'spec > name has gained "maxLength:40"',
      s => (s.properties.name.maxLength = 40),
    ],
    ['spec > name has lost "string"', s => (s.properties.name.enum = ['x'])],
    ['spec > mode has lost "="b""', s => s.properties.mode.enum.pop()],
    [
      'spec > team is new and required',
      s =>
        Object.assign(s, {
          required: ['team'],
          properties: { ...s.properties, team: {} },
        }),
    ],
  ])('is a break where %s', (message, edit) => {
    expect(change(edit)).toEqual([message]);
  });

  it.each<[string, (schema: any) => unknown]>([
    ['adds an optional key', s => (s.properties.team = { type: 'string' })],
    [
      'adds an optional map with a required key',
      s => (s.properties.tls = { required: ['on'], properties: { on: {} } }),
    ],
    ['raises a limit', s => (s.properties.name.maxLength = 253)],
    ['takes any text', s => delete s.properties.mode.enum],
    [
      'takes any number',
      s => (s.properties.ports.items.properties.port.type = 'number'),
    ],
  ])('is none where it %s', (_, edit) => {
    expect(change(edit)).toEqual([]);
  });
});

describe('a change to the real OpenAPI document', () => {
  const text = readRepoFile(OPENAPI_FILE);
  const change = (edit: (api: any) => unknown) => {
    const api = parse(text);
    edit(api);
    return breaks(
      routesSurface(readApi(text)),
      routesSurface(readApi(stringify(api))),
    );
  };

  it.each<[string, (api: any) => unknown]>([
    [
      'GET /apps > query q has gained "required"',
      api => (api.paths['/apps'].get.parameters[1].required = true),
    ],
    [
      'LoopHealth (out) > status has lost "always"',
      api => (api.components.schemas.LoopHealth.required = []),
    ],
    [
      'LoopHealth (out) > loop has gained "gives:null"',
      api =>
        (api.components.schemas.LoopHealth.properties.loop.type = [
          'boolean',
          'null',
        ]),
    ],
  ])('is a break where %s', (message, edit) => {
    expect(change(edit)).toContain(message);
  });

  it('is one break where a route goes with the type of its reply', () => {
    expect(change(api => delete api.paths['/health'])).toEqual([
      'GET /health is gone',
    ]);
  });

  it('is none where a reply gains a field and a value', () => {
    expect(
      change(({ components: { schemas } }) => {
        schemas.LoopHealth.properties.since = { type: 'string' };
        schemas.LoopHealth.required.push('since');
        schemas.LoopHealth.properties.status.enum.push('starting');
      }),
    ).toEqual([]);
  });
});

it('is a break to rename a flag or to demand an argument, and none to add a flag', () => {
  const cli = (argument: string, ...flags: string[]) =>
    cliSurface(
      flags.reduce(
        (command, flag) => command.option(flag),
        new Command('t').argument(argument),
      ),
    );
  expect(
    breaks(cli('[app]', '--wait'), cli('[app]', '--wait', '--json')),
  ).toEqual([]);
  expect(breaks(cli('[app]', '--wait'), cli('<app>', '--follow'))).toEqual([
    't > --wait is gone',
    't > argument 1 has gained "required"',
  ]);
});
