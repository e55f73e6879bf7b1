/** A case can name a file of real objects in place of listing fields. */
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Member } from '../../engine/neighbour.js';
import { apiVersionOf, type Rules } from '../../engine/rules.js';
import { parseDocuments } from '../../input/documents.js';
import { decode } from '../../input/text.js';
import type { Resource } from '../../language/program.js';
import type { JsonObject } from '../../values/json.js';
import type { CaseEntry } from './document.js';

export class Manifests {
  /** The names of case files are relative to `folder`. */
  constructor(
    private readonly rules: Rules,
    private readonly folder: string,
  ) {}

  /** The one object of a resource in the file that the entry names. */
  objectOf(resource: Resource, entry: CaseEntry): JsonObject {
    const documents = this.read(entry, entry.text);
    const isPlain = resource.bare === true || resource.recognizedBy !== undefined;
    const found = isPlain ? documents : documents.filter((each) => this.resourcesOf(each).includes(resource));
    if (found.length > 1)
      throw entry.mistake(`${entry.text} holds ${found.length} objects of ${resource.name}`, 'give each its own file');
    if (found[0]) return resource.bare ? { spec: found[0] } : found[0];
    const named = resource.singleton ? `, and the name ${resource.singleton}` : '';
    throw entry.mistake(
      `no object in ${entry.text} matches the resource ${resource.name}`,
      `the resource takes apiVersion ${apiVersionOf(resource)} and kind ${resource.kind}${named}; correct the one that is wrong`,
    );
  }

  /** Every object that a rule could read, in the files that the entry names. */
  membersIn(files: CaseEntry): Member[] {
    return files.names.flatMap((entry) => {
      const members = this.read(entry, entry.name).flatMap((value) =>
        this.resourcesOf(value).map((resource) => ({ resource, value })),
      );
      if (members.length === 0)
        throw entry.mistake(`no object in ${entry.name} matches a resource`, 'check each apiVersion and kind');
      return members;
    });
  }

  private resourcesOf(document: JsonObject): Resource[] {
    return [this.rules.resourceOf(document) ?? [], this.rules.readAs(document)].flat();
  }

  private read(entry: CaseEntry, written: string): JsonObject[] {
    const name = join(dirname(entry.file), written);
    const path = resolve(this.folder, name);
    if (!statSync(path, { throwIfNoEntry: false })?.isFile())
      throw entry.mistake(`there is no file ${name}`, 'give a path from this folder');
    return parseDocuments(name, decode(name, readFileSync(path))).map(({ value }) => value);
  }
}
