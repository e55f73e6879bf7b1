/** A map in which some names are listed ahead of their values. `load` sets such a value when it is first asked for. */
export class Catalog<Value> {
  private readonly values = new Map<string, Value>();
  private readonly listed: Set<string>;

  constructor(
    listed: string[],
    private readonly load: (name: string) => void,
  ) {
    this.listed = new Set(listed);
  }

  has(name: string): boolean {
    return this.listed.has(name);
  }

  keys(): string[] {
    return [...this.listed];
  }

  get(name: string): Value | undefined {
    if (this.listed.has(name) && !this.values.has(name)) this.load(name);
    return this.values.get(name);
  }

  set(name: string, value: Value): void {
    this.listed.add(name);
    this.values.set(name, value);
  }
}
