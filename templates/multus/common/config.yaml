# The daemon's settings. With: namespace, defaultNetworkDir, outputDir, settings (those in which the two resources differ).
apiVersion: v1
kind: ConfigMap
metadata:
  name: multus-daemon-config
  namespace: ${{ namespace }}
data:
  # From CNI version 0.4.0 on, Multus refuses a default network of an older version.
  daemon-config.json: |
    ${{ toJSON(merge({
      cniVersion: "0.3.1",
      chrootDir: "/hostroot",
      binDir: operands.cniBinDir,
      cniConfigDir: outputDir,
      multusAutoconfigDir: defaultNetworkDir,
      multusConfigFile: "auto",
      logLevel: "verbose",
      logToStderr: true,
    }, settings)) }}
