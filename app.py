"""Synthesizes one stage: `cdk deploy -c stage=dev`, or run this file to write cdk.out."""

import json
import os
import shutil
import sys

from pydantic import ValidationError

from cdk import stages
from cdk.bundles import ROOT, Bundles, oversized
from insight_agents.encoder.base import EncoderError


def main() -> None:
    if not shutil.which("node"):
        sys.exit("The CDK needs Node.js, and `node` is not on the PATH.")
    from aws_cdk import App

    from cdk.stack import InsightStack, checked

    # The CDK's command passes both of these. Without it they would be missing.
    context = json.loads((ROOT / "cdk.json").read_bytes())["context"]
    app = checked(App(context=context, outdir=os.environ.get("CDK_OUTDIR", str(ROOT / "cdk.out"))))
    try:
        stage, bundles = stages.choose(app.node.try_get_context), Bundles()
        if too_big := oversized(bundles):
            sys.exit(f"Over Lambda's 250 MiB with their layers: {', '.join(too_big)}.")
    except ValidationError as error:
        sys.exit("\n".join(f"-c {fault['loc'][0]}: {fault['msg']}" for fault in error.errors()))
    except EncoderError as error:
        sys.exit(str(error))
    InsightStack(app, stage=stage, bundle=bundles.path)
    print(f"Synthesized {stage.name()} in {app.synth().directory}", file=sys.stderr)


if __name__ == "__main__":
    main()
