import { cp, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';

export const breakage = z.enum(['receipt', 'allow-list']);
export type Breakage = z.infer<typeof breakage>;

const EDITS: Record<Breakage, { file: string; from: string; to: string }> = {
  // A repeated submit step no longer looks for the receipt.
  receipt: { file: 'activities/gsa/submit.js', from: 'if (await work.receipt.read())', to: 'if (false)' },
  // The model's view names a dataset as its user does.
  'allow-list': { file: 'domain/results/model-view.js', from: "dataset.accession ?? 'upload'", to: 'dataset.name' },
};

const ROOT = fileURLToPath(new URL('../../../', import.meta.url));

/** Copies the build into `folder` and breaks the copy. Returns its `dist`. */
export async function brokenBuild(folder: string, breakages: Breakage[]): Promise<string> {
  const dist = join(folder, 'dist');
  await cp(join(ROOT, 'dist'), dist, { recursive: true });
  await cp(join(ROOT, 'package.json'), join(folder, 'package.json'));
  await symlink(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  for (const { file, from, to } of breakages.map((name) => EDITS[name])) {
    const code = await readFile(join(dist, file), 'utf8');
    if (!code.includes(from)) throw new Error(`${file} no longer holds "${from}", so it cannot be broken this way.`);
    await writeFile(join(dist, file), code.replace(from, to));
  }
  return dist;
}
