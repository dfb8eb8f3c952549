import { targetWith, viaGit } from '../../__testUtils__/pipelinesOf';
import {
  claimsStore,
  snapshotSetting,
  TAKEN_HISTORIES,
} from '../../__testUtils__/takenHistories';
import { treeOf } from './__testUtils__/treeOf';
import { editVersions } from './editVersions';

function stageEditing(edit: object, text: string) {
  const target = targetWith(
    viaGit({ repo: 'https://git.example.com/acme/deploy', edit }),
  );
  const store = claimsStore();
  let sequence = 0;
  return {
    text,
    async rollOut(
      release: number,
      snapshot: object,
      { fails = false, lands = true } = {},
    ) {
      const rollout = {
        app: 'shop',
        stage: 'dev',
        target,
        release,
        sequence: ++sequence,
      };
      const context: any = {
        store,
        rollout,
        snapshot,
        destination: target.destinations.git,
      };
      const change = await editVersions(
        context,
        treeOf({ 'file.yaml': this.text }),
        edit,
        [],
      );
      if (lands) this.text = change.files.get('file.yaml') ?? this.text;
      if (lands && !fails) store.lastSuccess = rollout;
      return change;
    },
  };
}

describe('going back over a key', () => {
  it.each(TAKEN_HISTORIES)('when %s', async (_, events, value, isLeft) => {
    const stage = stageEditing({ values: 'file.yaml' }, 'menu: first\n');
    let left;
    for (const event of events)
      if ('edit' in event) stage.text = `menu: ${event.edit}\n`;
      else
        ({ left } = await stage.rollOut(
          event.release,
          snapshotSetting(event.sets),
          event,
        ));
    expect(stage.text).toBe(`menu: ${value}\n`);
    expect(left).toEqual(isLeft ? ['Helm value menu'] : []);
  });

  it('when later pull requests were never merged', async () => {
    const stage = stageEditing({ values: 'file.yaml' }, 'size: 1\n');
    await stage.rollOut(2, snapshotSetting('two'));
    for (const release of [3, 4])
      await stage.rollOut(release, snapshotSetting(`v${release}`), {
        lands: false,
      });
    await stage.rollOut(1, snapshotSetting(undefined));
    expect(stage.text).toBe('size: 1\n');
  });

  it.each([
    ['v2', 'resources: [a.yaml]\n'],
    ['theirs', expect.stringContaining('newTag: theirs')],
  ])("when it is an image's entry, now at %s", async (tag, expected) => {
    const stage = stageEditing(
      { kustomization: 'file.yaml' },
      'resources: [a.yaml]\n',
    );
    await stage.rollOut(2, {
      definition: { workloads: [{ name: 'api' }], artifacts: [] },
      workloads: [{ name: 'api', image: 'acme/api:v2' }],
      artifacts: {},
    });
    expect(stage.text).toContain('newTag: v2');
    stage.text = stage.text.replace('v2', tag);
    await stage.rollOut(1, snapshotSetting(undefined));
    expect(stage.text).toEqual(expected);
  });
});
