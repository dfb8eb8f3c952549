import { grantAccess, rightsOf } from '@throughline/demo';
import { installProgram } from '@throughline/local-stack';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eachOf } from '../rig/KubeClient';
import { putFile } from '../rig/putFile';
import { names, withFiles } from './apps';
import { Backend } from './Backend';
import { chartApp, chartOf } from './chartApp';
import { compare } from './figures';
import { namespaceOf, withStack, type Stack } from './Stack';

const FULL_SIZE = { warmUps: 10, singleRuns: 9, atOnce: 100, burstRuns: 2 };

interface ChartFigures {
  chartRatio?: number;
  hundredChartsRatio?: number;
}

/** First installs of charts, against Helm itself, on one cluster and one backend. */
export async function chartRuns(
  wanted: (figure: keyof ChartFigures) => boolean,
  { warmUps, singleRuns, atOnce, burstRuns } = FULL_SIZE,
): Promise<ChartFigures> {
  const program = join(await installProgram('kubernetes-helm'), 'helm');
  return withStack(async stack => {
    const backend = await new Backend(stack).start({
      manifests: { programs: { helm: program } },
    });
    try {
      await grantAccess(stack.kubeconfig, 'throughline', rightsOf('manifests'));
      const warm = names('warm', warmUps);
      const singles = names('one', wanted('chartRatio') ? singleRuns : 0);
      const bursts = names(
        'many',
        wanted('hundredChartsRatio') ? burstRuns : 0,
      ).map(prefix => names(prefix, atOnce));
      await backend.register(
        withFiles([...warm, ...singles, ...bursts.flat()], chartApp),
      );
      const withHelm = helmOn(stack, program, () => backend.quiet());
      await backend.release(warm);
      await withHelm(warm);

      const figures: ChartFigures = {};
      if (wanted('chartRatio'))
        figures.chartRatio = await compare('One chart', singleRuns, {
          Throughline: run => backend.release([singles[run]]),
          Helm: run => withHelm([singles[run]]),
        });
      if (wanted('hundredChartsRatio'))
        figures.hundredChartsRatio = await compare(
          `${atOnce} charts`,
          burstRuns,
          {
            Throughline: run => backend.release(bursts[run]),
            Helm: run => withHelm(bursts[run]),
          },
        );
      return figures;
    } finally {
      await backend.stop();
    }
  });
}

/** Gives the milliseconds that Helm takes to install a twin of each app, 16 at a time. Its runs share one home, and so its caches. */
function helmOn(
  { dir, kube, kubeconfig }: Stack,
  program: string,
  untilQuiet: () => Promise<void>,
) {
  const home = join(dir, 'helm');
  const env = { HOME: home, KUBECONFIG: kubeconfig };
  let releases = 0;
  return async (apps: string[]): Promise<number> => {
    const twins = apps.map(app => `helm-${app}`);
    for (const twin of twins)
      for (const [name, content] of Object.entries(chartOf(twin)))
        putFile(join(home, twin, name), content);
    await kube.createNamespaces(twins.map(namespaceOf));
    const tag = ++releases;
    await untilQuiet();

    const started = Date.now();
    await eachOf(twins, twin =>
      promisify(execFile)(
        program,
        [
          'upgrade',
          '--install',
          '--wait',
          `--namespace=${namespaceOf(twin)}`,
          `--set-string=image.tag=${tag}`,
          twin,
          join(home, twin),
        ],
        { env },
      ),
    );
    return Date.now() - started;
  };
}
