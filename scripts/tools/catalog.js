/**
 * The programs that tests and benchmarks need, by the name that `ensureTool` takes.
 *
 * - `commands`: what to look for on the PATH. The default is the row's name.
 * - `conda`: a conda-forge package.
 * - `debian`: a Debian package. `path` is its program, if that is not usr/bin/NAME.
 */
export const catalog = {
  'redis-server': {
    commands: ['redis-server', 'valkey-server'],
    conda: { package: 'redis-server' },
    debian: { package: 'redis-server' },
  },
  'valkey-server': { conda: { package: 'valkey-server' } },
  ollama: { conda: { package: 'ollama=0.24.0=cpu*' } },
  'llama-server': { conda: { package: 'llama.cpp=9222=cpu*' } },
  k6: { conda: { package: 'k6' } },
  haproxy: { debian: { package: 'haproxy', path: 'usr/sbin/haproxy' } },
  ip: { debian: { package: 'iproute2', path: 'bin/ip' } },
  wrk: { debian: { package: 'wrk' } },
  helm: { conda: { package: 'kubernetes-helm' } },
  kubectl: { conda: { package: 'kubernetes-client' } },
  etcd: { conda: { package: 'etcd' } },
  'kube-apiserver': { conda: { package: 'kubernetes-server' } },
  'docker-compose': { conda: { package: 'docker-compose' } },
  buildah: { conda: { package: 'buildah' } },
  netavark: { debian: { package: 'netavark', path: 'usr/lib/podman/netavark' } },
  prometheus: { debian: { package: 'prometheus' } },
  promtool: { debian: { package: 'prometheus' } },
  firefox: {
    commands: ['firefox', 'firefox-esr'],
    debian: { package: 'firefox-esr', path: 'usr/lib/firefox-esr/firefox-esr' },
  },
  chromium: {
    commands: ['chromium', 'chromium-browser', 'google-chrome'],
    debian: { package: 'chromium', path: 'usr/lib/chromium/chromium' },
  },
};
