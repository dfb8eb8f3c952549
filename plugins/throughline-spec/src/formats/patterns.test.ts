import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { analyse } from 'scslre';
import { parse } from 'yaml';

const REPO_ROOT = join(__dirname, '../../../..');

function patternsIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (key === 'pattern' && typeof inner === 'string') return [inner];
    const own = key === 'patternProperties' ? Object.keys(inner) : [];
    return [...own, ...patternsIn(inner)];
  });
}

// ESLint sees only the expressions in code. This is the analysis behind its rules.
const isSuperLinear = (source: string) =>
  analyse({ source, flags: '' }, { assumeRejectingSuffix: true }).reports
    .length > 0;

describe('the patterns in the OpenAPI document and the JSON Schemas', () => {
  it('all match in linear time', () => {
    const schemas = 'plugins/throughline-spec/schemas';
    const files = [
      'plugins/throughline-common/openapi.yaml',
      ...readdirSync(join(REPO_ROOT, schemas)).map(name => join(schemas, name)),
    ];
    const patterns = new Set(
      files.flatMap(file => {
        const read = file.endsWith('.json') ? JSON.parse : parse;
        return patternsIn(read(readFileSync(join(REPO_ROOT, file), 'utf8')));
      }),
    );
    expect(patterns.size).toBeGreaterThan(1);
    const slow = '^(a+)+$';
    expect([slow, ...patterns].filter(isSuperLinear)).toEqual([slow]);
  });
});
