/** Rules and templates that use most of the language and have no fault, for tests to break. */
export const SOUND = {
  'link.rule': `ruleset link for Widget
  at spec.link
  when has(spec.link) and spec.mode == "Fast"

field .port: int
carry .port else 80
freeze .port
  because "peers use it"

field .period: duration
default .period = 30s
mutable .period

field .note: string
mutable .note

field .peers: list<object> key name
mutable .peers.*

each peer in .peers {
  field peer.name: string required
  field peer.range: cidr
  default peer.range = "10.0.0.0/8"

  require private: contains("10.0.0.0/8", peer.range)
    message "{peer.range} is public"
}

let double = .port * 2
def twice(n: int) = n * 2

require low: double < twice(1000) and .period > 1s
  message "{.port} is high"

warn brief: not has(.note) or length(.note) < 9
  message "{.note} is long"

guard slower on .period: .period > previous(.period)
  message "it was {previous(.period)}"

include bounds(most: facts.size) at .port

image AGENT = "agent:1"
deploy "link"
`,
  'mode.rule': `ruleset mode for Widget
field spec.mode: enum("Fast", "Slow")
default spec.mode = "Fast"
mutable spec.mode
field spec.link: object
mutable spec.link

warn doubled: link.double > 0
  when has(spec.link) and spec.mode == "Fast"
  message "none"
`,
  'bounds.rule': `mixin bounds(most: int)
require most: . <= most
  message "{.} is over {most}"
`,
  'link/pod.yaml': `apiVersion: v1
kind: Pod
metadata:
  name: link
spec:
  containers:
    - $for: peer in .peers
      name: \${{ peer.name }}
      image: \${{ images.AGENT }}
      command: [sh, -c]
      args:
        - exec agent --port \${{ .port }} "$NOTE"
      env:
        - $if: has(.note)
          name: NOTE
          value: \${{ .note }}
        - $include: link/_env.yaml
          $with:
            period: \${{ string(.period) }}
`,
  'link/_env.yaml': 'name: PERIOD\nvalue: ${{ period }}\n',
};
