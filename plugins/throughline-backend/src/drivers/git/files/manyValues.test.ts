import { treeOf } from '../__testUtils__/treeOf';
import { setVersions } from './setVersions';

const mockParsed = jest.fn();
jest.mock('yaml', () => {
  const yaml = jest.requireActual('yaml');
  return {
    ...yaml,
    parseAllDocuments(...args: unknown[]) {
      mockParsed();
      return yaml.parseAllDocuments(...args);
    },
  };
});

const names = Array.from({ length: 50 }, (_, index) => `w${index}`);
const fileOf = (body: string) =>
  names.map(name => `${name}:\n${body}`).join('');

async function setTags(text: string) {
  const { files } = await setVersions(
    treeOf({ 'values.yaml': text }),
    { values: 'values.yaml' },
    names.map(name => ({
      field: 'helm-value',
      of: { kind: 'workload', name },
      key: `${name}.tag`,
      value: 'new',
    })),
  );
  return files.get('values.yaml');
}

describe('the values of 50 workloads in one file', () => {
  it.each([
    ['set', '  tag: old # ours\n', '  tag: new # ours\n'],
    ['added', '  port: 80\n', '  port: 80\n  tag: new\n'],
  ])('are %s with two parses of it', async (_, before, after) => {
    mockParsed.mockClear();
    expect(await setTags(fileOf(before))).toBe(fileOf(after));
    expect(mockParsed).toHaveBeenCalledTimes(2);
  });

  it('are refused by the name of the one that would change something else', async () => {
    const text =
      `base: &base { tag: { a: b } }\n${fileOf('  tag: old\n')}`.replace(
        'w7:\n  tag: old',
        'w7: *base',
      );
    await expect(setTags(text)).rejects.toThrow('w7.tag cannot be set');
  });
});
