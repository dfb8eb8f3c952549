import { EVERY_ITEM, type Finding, type Path } from '../lint/finding';

interface Node {
  isRefused: boolean;
  below: Map<Path[number], Node>;
}

const emptyNode = (): Node => ({ isRefused: false, below: new Map() });

/** Where a document's values were refused, as a tree, so that asking costs no more when there are many. */
export class RefusedPaths {
  private readonly root = emptyNode();

  constructor(paths: Path[]) {
    for (const path of paths) {
      let node = this.root;
      for (const step of path) {
        const next = node.below.get(step) ?? emptyNode();
        node.below.set(step, next);
        node = next;
      }
      node.isRefused = true;
    }
  }

  /** Whether the finding rests on a value that is at, inside or around one of the refused ones. */
  explain({ path, basis = [] }: Finding): boolean {
    return [path, ...basis].some(each => overlaps(this.root, each));
  }
}

function overlaps({ isRefused, below }: Node, [step, ...rest]: Path): boolean {
  if (isRefused) return true;
  if (step === undefined) return below.size > 0;
  const next = step === EVERY_ITEM ? [...below.values()] : [below.get(step)];
  return next.some(node => node && overlaps(node, rest));
}
