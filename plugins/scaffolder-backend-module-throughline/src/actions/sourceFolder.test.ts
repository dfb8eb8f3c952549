import { createMockDirectory } from '@backstage/backend-test-utils';
import { runAction } from '../__testUtils__/runAction';
import { createAddWorkloadAction } from './addWorkload';
import { createConvertAppAction } from './convertApp';

const directory = createMockDirectory();
const SPEC = 'version: 3\n';
const workspace = () => ({ workspacePath: directory.path });

describe("an action's source folder", () => {
  it.each([
    ['worker.yaml', '', 'worker.yaml:1:1: error: the file is empty'],
    ['job.yaml', 'apiVersion: batch/v1\nkind: Job', 'Kubernetes manifest'],
    ['jobs/worker.yaml', SPEC, 'jobs/worker.yaml: error: this spec'],
    ['worker.yml.txt', SPEC, 'Rename it to worker.yaml'],
    ['catalog-info.yaml', 'kind: Component', 'beside catalog-info.yaml'],
  ])('is refused with %s, as the portal would', async (path, text, message) => {
    directory.setContent({
      '.throughline': { 'api.yaml': SPEC, [path]: text },
    });
    const before = directory.content();
    await expect(
      runAction<never>(createAddWorkloadAction(), { name: 'web' }, workspace()),
    ).rejects.toThrow(message);
    expect(directory.content()).toEqual(before);
  });

  it('takes the spec of a repo with paas.yaml', async () => {
    directory.setContent({ 'paas.yaml': SPEC });
    expect(
      await runAction<never>(
        createConvertAppAction(),
        { name: 'shop' },
        workspace(),
      ),
    ).toMatchObject({
      converted: ['paas.yaml'],
      files: ['.throughline/shop.yaml'],
    });
  });
});
