# A tag such as v1.2.3 publishes the image and the chart, and attaches the package to a GitHub release.
name: release

on:
  push:
    tags: ['v*']

permissions:
  contents: write
  packages: write

jobs:
  release:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 24 }

      - name: Check that the tag is the package's version
        run: |
          version=$(node --print 'require("./package.json").version')
          test "v$version" = "$GITHUB_REF_NAME"
          echo "VERSION=$version" >> "$GITHUB_ENV"
          echo "OWNER=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >> "$GITHUB_ENV"

      - name: Build the package
        env: { GH_TOKEN: '' }
        run: npm pack && npm run lint && npm run test:rules

      - name: Publish the image
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker build --file Containerfile --tag "$OWNER/netrule:$VERSION" .
          docker push "$OWNER/netrule:$VERSION"

      - name: Publish the chart, with that image as its default
        run: |
          sed --in-place "s|^image: .*|image: $OWNER/netrule:$VERSION|" manifests/chart/values.yaml
          helm package manifests/chart --destination "$RUNNER_TEMP"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          helm push "$RUNNER_TEMP/netrule-$VERSION.tgz" "oci://$OWNER/charts"

      - name: Create the release
        run: gh release create "$GITHUB_REF_NAME" "netrule-$VERSION.tgz" --verify-tag --notes-file CHANGELOG.md
