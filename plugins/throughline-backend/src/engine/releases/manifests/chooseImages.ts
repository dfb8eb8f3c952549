import type { Problem } from '@throughline/backstage-plugin-common';
import type {
  AppDefinition,
  WorkloadDefinition,
} from '@throughline/backstage-plugin-spec';
import {
  mainContainerOf,
  requestKeyOf,
  takesWholeImage,
  WHOLE,
  type Container,
  type ContainerImage,
} from '../../../model/releases/containers';
import { isPinOf } from '../../../model/releases/pins';
import { digest } from '../../../runtime/digest';
import { explainChoice, type Choice, type Inherited } from '../choice';

export interface ChosenImages {
  /** Of its main container. */
  main: Choice;
  /** How a request names that one. */
  mainKey: string;
  supplied?: Record<string, string>;
  /** About its other containers. */
  problems: Problem[];
}

/** Changes when the source names another image for the container, in any stage. Undefined while it names none. */
export function namedInFiles(
  workload: WorkloadDefinition,
  container: Container,
): string | undefined {
  const image = ownImageOf(workload, container);
  if (image === undefined || !differsByStage(workload, container)) return image;
  return digest(container.byStage);
}

/** The images of a workload of Manifests. One that was supplied stays until the manifests name another than they did. */
export function chooseImages(
  app: string,
  workload: WorkloadDefinition,
  requested: Map<string, string>,
  heritage: Map<string, Inherited<ContainerImage>> = new Map(),
): ChosenImages {
  const { name, file, set, containers = [] } = workload;
  const main = mainContainerOf(workload);
  const chosen: ChosenImages = {
    main: {},
    mainKey: main ? requestKeyOf(workload, main) : name,
    problems: [],
  };
  const supply = (key: string, image: string) =>
    (chosen.supplied = { ...chosen.supplied, [key]: image });
  for (const container of containers) {
    const key = `${name}/${container.name}`;
    const isMain = container === main;
    const own = ownImageOf(workload, container);
    const whole = isMain ? requested.get(name) : undefined;
    const asked = requested.get(key);
    // Under its container's name, the image stays there when the manifests gain a sidecar.
    const keyOfWhole =
      !set && takesWholeImage(workload) ? container.name : WHOLE;
    const inherited = heritage.get(key);
    const named = namedInFiles(workload, container);
    const holds = named === undefined || named === inherited?.inFile;
    const { value, withheld } = (holds && inherited) || {};

    let choice: Choice = { version: own };
    if (whole !== undefined || asked !== undefined) {
      if (whole !== undefined) supply(keyOfWhole, whole);
      if (asked !== undefined) supply(container.name, asked);
      choice = { version: asked ?? whole };
    } else if (withheld && !isMain && withheld.version === own) {
      // The manifests' own sidecars go with the manifests.
    } else if (value?.suppliedAs !== undefined) {
      supply(
        isMain && value.suppliedAs === WHOLE ? keyOfWhole : container.name,
        value.image,
      );
      choice = { version: value.image, withheld };
    } else if (withheld) {
      const last =
        value?.image ?? (isMain || withheld.runsIn ? undefined : own);
      // Each stage's own image has its own pin.
      const good =
        last && differsByStage(workload, container) && isPinOf(last, own)
          ? own
          : last;
      // One stage's earlier image may not be right for the others.
      const fits = good === own || !differsByStage(workload, container);
      choice = { version: fits ? good : undefined, withheld };
      if (fits && good !== undefined && good !== own)
        supply(isMain && set ? WHOLE : container.name, good);
    }
    if (isMain) chosen.main = choice;
    else
      chosen.problems.push(
        ...explainChoice(choice, {
          subject: `Container ${container.name} of ${name}`,
          noun: 'image',
          flag: `throughline release ${app} --image ${key}`,
          file,
        }),
      );
  }
  return chosen;
}

/** Why a request cannot name this `WORKLOAD/CONTAINER`. An unknown workload is not judged. */
export function explainUnknownContainer(
  app: string,
  { workloads }: AppDefinition,
  key: string,
): Problem[] {
  const [name, ...rest] = key.split('/');
  const workload = workloads.find(each => each.name === name);
  const names = workload?.containers?.map(each => each.name);
  const container = rest.join('/');
  if (!workload || rest.length === 0 || names?.includes(container)) return [];
  return [
    names
      ? {
          severity: 'error',
          message: `Workload ${name} of ${app} has no container "${container}".`,
          fix: `Use one of ${names.map(each => `${name}/${each}`).join(', ')}.`,
        }
      : {
          severity: 'error',
          message: `Workload ${name} of ${app} is from no Manifests, so a release gives it one image.`,
          fix: `Write ${name}=IMAGE.`,
        },
  ];
}

function ownImageOf(
  workload: WorkloadDefinition,
  container: Container,
): string | undefined {
  const isMain = container === mainContainerOf(workload);
  return (isMain ? workload.image : container.image) || undefined;
}

function differsByStage(
  workload: WorkloadDefinition,
  container: Container,
): boolean {
  if (workload.statesImage && container === mainContainerOf(workload))
    return false;
  return new Set(Object.values(container.byStage ?? {})).size > 1;
}
