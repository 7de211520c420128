// Unpacks what html_pack.go packed, each pack when it is first needed.

const environmentCount = all('script[id^="pack-"][id$="-model"]').length;
const unpacked = new Map();

function unpack(id) {
  if (!unpacked.has(id)) {
    const text = atob(document.getElementById(`pack-${id}`).textContent), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    unpacked.set(id, new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(id);
}

// Environment is the model of one cluster, with the indexes that the views need.
class Environment {
  static async load(index) {
    return new Environment(index, await unpack(`${index}-model`));
  }

  constructor(index, model) {
    Object.assign(this, model, { index });
    this.failuresOf = Map.groupBy(this.failures, (failure) => failure.target);
    this.needs = this.workloads.map(() => []);
    this.provides = this.workloads.map(() => []);
    for (const provider of this.providers) {
      provider.clients = [];
      for (const backend of provider.backends ?? []) this.provides[backend].push(provider);
    }
    for (let i = 0; i < this.edges.length; i += 3) {
      const edge = { workload: this.edges[i], provider: this.providers[this.edges[i + 1]], link: this.links[this.edges[i + 2]] };
      this.needs[edge.workload].push(edge);
      edge.provider.clients.push(edge);
    }
  }

  // failure falls back on another mode, as only nodes are drained.
  failure(target, mode) {
    const failures = this.failuresOf.get(target) ?? [];
    return failures.find((f) => f.mode === mode) ?? failures.find((f) => f.mode === "crash") ?? failures[0];
  }

  failureLink(failure, open) {
    return { target: failure.target, mode: failure.mode, open, env: this.environment };
  }

  workloadLink(id) {
    return { workload: this.workloads[id], env: this.environment };
  }

  verdict(id) {
    return this.verdicts[this.standings[id]];
  }

  stories(failure) {
    return unpack(`${this.index}-stories-${failure.pack}`);
  }

  async detail(id) {
    return (await unpack(`${this.index}-workloads-${Math.floor(id / this.perPack)}`))[id % this.perPack];
  }

  // wordsOf fills the gaps that html_story.go cut into a line. detail is that of the workload that it is about.
  wordsOf(line, detail) {
    const names = { "\x01": detail?.pods[line.pod], "\x02": this.nodeNames[line.node], "\x03": detail?.namespace };
    return line.text.replace(/[\x01-\x03]/g, (gap) => names[gap]);
  }
}

function linesOf(pack, numbers = []) {
  const lines = [];
  for (let i = 0; i < numbers.length; i += 3) lines.push({ ...pack.phrases[numbers[i]], pod: numbers[i + 1], node: numbers[i + 2] });
  return lines;
}
