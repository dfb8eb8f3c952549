import * as fc from 'fast-check';
import { parse as parseYaml } from 'yaml';
import {
  convertFile,
  parseClusterConfig,
  parsePlatform,
  type ConvertedFile,
} from '..';
import { specsV2 } from '../__testUtils__/arbitraries';
import { contextFile, define, parse } from '../__testUtils__/sources';

const convert = (content: string): ConvertedFile =>
  convertFile({ path: 'fiaas.yml', content });

describe('converting', () => {
  it('gives any version 2 spec the same definition', async () => {
    const property = fc.property(specsV2, spec => {
      const { definition } = parse({ 'fiaas.yml': JSON.stringify(spec) });
      fc.pre(definition !== undefined);
      const { text = '' } = convert(JSON.stringify(spec));
      expect(text).toMatch(/^version: 3/);
      expect(define({ 'fiaas.yml': text })).toEqual(definition);
    });
    await fc.assert(property, { seed: 20240302, numRuns: 300 });
  });

  it("keeps each comment with its value, and the file's other documents", () => {
    const spec = `# heading
version: 2
namespace: old # unused
autoscaler:
  # two zones
  min_replicas: 2
host: a.io # public
ports:
  - target_port: 5000 # flask
`;
    const { text = '' } = convert(
      `${spec}---\n${contextFile('{ metadata: { version: 1.10 } }')}`,
    );
    expect(text).toMatch(/^# heading\n/);
    for (const line of [
      '# two zones\n  minimum: 2',
      'host: a.io # public',
      'target_port: 5000 # flask',
      '# (at namespace) unused',
    ])
      expect(text).toContain(line);
    expect(define({ 'fiaas.yml': text }).context.metadata).toEqual({
      version: '1.10',
    });
  });

  it('makes a spec of an Application, with its image and extra labels', () => {
    const { text = '', problems } = convert(`apiVersion: fiaas.schibsted.io/v1
kind: Application
metadata: { name: shop, labels: { fiaas/deployment_id: a } }
spec:
  application: shop
  image: shop:1 # pinned
  additional_labels: { global: { a: "no" }, pod: { b: extra }, status: { c: d } }
  config: { version: 3, labels: { pod: { b: spec, e: spec } } }`);
    expect(text).toContain('image: shop:1 # pinned');
    expect(parseYaml(text, { version: '1.1' })).toMatchObject({
      version: 3,
      labels: { service: { a: 'no' }, pod: { a: 'no', b: 'extra', e: 'spec' } },
    });
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringContaining('no name'),
      expect.stringContaining('status have no counterpart'),
    ]);
  });

  it('makes an app-config of a cluster_config.yaml, and says what has no counterpart', () => {
    const content =
      "global-env: ['A=${HOME}']\ningress-suffix: a.io # main\nextension-hook-url: https://hook.example.com/\nenable-crd-support: true\napi-token: hunter2";
    const converted = convert(content);
    const { text = '', problems } = converted;
    expect(parseYaml(text)).toEqual({
      throughline: {
        platform: {
          compatibility: 'fiaas',
          globalEnv: { A: '$${HOME}' },
          ingressSuffixes: ['a.io'],
        },
        hook: { url: 'https://hook.example.com/' },
      },
    });
    expect(text).toContain('# main');
    expect(parsePlatform({ path: 'a', content: text })).toEqual(
      parseClusterConfig({ path: 'a', content }),
    );
    expect(problems).toMatchObject([
      { line: 4, fix: expect.stringContaining('fiaasApplications: true') },
      { line: 5 },
    ]);
    expect(JSON.stringify(converted)).not.toContain('hunter2');
  });

  it('leaves version 3 as it is', () => {
    const content = 'version: 3 # new\nimage: a\n';
    expect(convert(content)).toMatchObject({
      text: content,
      problems: [{ severity: 'warning' }],
    });
  });

  it.each([
    ['', 'nothing here to convert'],
    [
      'apiVersion: fiaas.schibsted.io/v1\nkind: application\nmetadata: { name: a, labels: { fiaas/deployment_id: a } }\nspec: { application: a, image: a, config: { version: 3 } }',
      'kind cannot be "application"',
    ],
    ['kind: Secret', 'nothing here to convert'],
    ['version: 2\nreplicas: many', 'cannot be "many"'],
    ['version: 2\n---\nversion: 2', 'already has something to convert'],
  ])('refuses %j', (content, message) => {
    expect(convert(content)).toEqual({
      problems: [
        expect.objectContaining({
          severity: 'error',
          message: expect.stringContaining(message),
        }),
      ],
    });
  });
});
