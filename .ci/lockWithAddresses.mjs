// Prints the lock file with each tarball's address. Given those, npm does not download every package's list of versions,
// which is a third of its work. The hashes in the lock file still decide what is installed.
import { readFileSync } from 'node:fs';

const registry = process.argv[2].replace(/\/$/, '');
const lock = JSON.parse(readFileSync('package-lock.json', 'utf8'));

for (const [path, entry] of Object.entries(lock.packages)) {
  if (entry.resolved || !entry.integrity) continue;
  const name = entry.name ?? path.split('node_modules/').at(-1);
  const file = `${name.split('/').at(-1)}-${entry.version}.tgz`;
  entry.resolved = `${registry}/${name}/-/${file}`;
}
console.log(JSON.stringify(lock));
