"""MiniStack on loopback, with the stack deployed into it by the real CDK command."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3

from cdk.bundles import ROOT, Bundles, lambda_python, uv
from cdk.needs import FUNCTIONS
from cdk.stages import Stage

# MiniStack needs an older boto3 than ours, and cryptography to sign and check tokens.
_PACKAGES = ("ministack==1.5.33", "boto3==1.43.106", "cryptography==51.0.1")
# Lambda's Node.js has the S3 client, which the CDK's function that empties a bucket needs.
_NODE_PACKAGES = ("aws-cdk@2.1149.0", "@aws-sdk/client-s3@3.1200.0")
_TOOLS = ROOT / "build/emulator"
HOST = "127.0.0.1"
LOG = ROOT / "build/emulator.log"

# It has no Bedrock guardrails, and no model to call.
_CONTEXT = {"stage": "dev", "llm": "none", "report_delay": "0", "report_sender": "from@example.com"}


def isolate(endpoint: str) -> None:
    """Leaves this process and its children no way to a real account."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "CDK_", "INSIGHT_"))]:
        if name not in ("INSIGHT_MODEL_DIR", "INSIGHT_ENCODER_DIR"):
            del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL=endpoint,
        AWS_DISABLE_HOST_PREFIX_INJECTION="true",
        AWS_ACCESS_KEY_ID="test",
        AWS_SECRET_ACCESS_KEY="test",
        AWS_REGION="us-east-1",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_EC2_METADATA_DISABLED="true",
        # X-Ray's client would send to a daemon that only Lambda has.
        POWERTOOLS_TRACE_DISABLED="true",
        CDK_DISABLE_CLI_TELEMETRY="true",
        CDK_DISABLE_VERSION_CHECK="true",
    )


@contextmanager
def running(scratch: Path) -> Iterator[str]:
    """The emulator's address. It enforces each role's policy."""
    _install()
    with socket.create_server((HOST, 0)) as one, socket.create_server((HOST, 0)) as other:
        port, tls_port = one.getsockname()[1], other.getsockname()[1]
    isolate(endpoint := f"http://{HOST}:{port}")
    # The buckets and the queue refuse plain HTTP, and MiniStack fetches its own token keys over it.
    certificate, key = _self_signed(scratch)
    os.environ.update(
        AWS_ENDPOINT_URL_S3=f"https://{HOST}:{tls_port}",
        AWS_ENDPOINT_URL_SQS=f"https://{HOST}:{tls_port}",
        AWS_CA_BUNDLE=certificate,
        NODE_EXTRA_CA_CERTS=certificate,
    )
    settings = {
        "AUTH": "true",
        "GATEWAY_PORT": str(port),
        "TMPDIR": str(scratch),
        "NODE_PATH": str(_TOOLS / "node_modules"),
        # By default it listens on every address and removes Docker containers.
        "BIND_HOST": HOST,
        "MINISTACK_HOST": HOST,
        "SFTP_ENABLED": "0",
        "IOT_MTLS_ENABLED": "0",
        "DOCKER_HOST": f"unix://{scratch}/no-docker",
    }
    command = [
        *(f"{_TOOLS}/bin/hypercorn", "ministack.app:app", "--workers=0", "--keep-alive=600"),
        *(f"--insecure-bind={HOST}:{port}", f"--bind={HOST}:{tls_port}"),
        *(f"--certfile={certificate}", f"--keyfile={key}"),
    ]
    with (
        LOG.open("w") as log,
        subprocess.Popen(
            command, cwd=scratch, env=os.environ | settings, stdout=log, stderr=log, process_group=0
        ) as server,
    ):
        try:
            while not _listens(port):
                if server.poll() is not None:
                    sys.exit(f"MiniStack did not start. See {LOG}.")
                time.sleep(0.2)
            yield endpoint
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)  # with the functions that it started


def _cdk(scratch: Path, *arguments: str, folder: Path = ROOT) -> None:
    context = [f"--context={name}={value}" for name, value in _CONTEXT.items()]
    options = ["--no-notices", "--ci", f"--output={scratch}/cdk.out", *context]
    command = [f"{_TOOLS}/node_modules/.bin/cdk", *arguments, *options]
    subprocess.run(command, cwd=folder, env=os.environ | {"CDK_HOME": str(scratch)}, check=True)


def deploy(scratch: Path) -> None:
    # Away from cdk.json, bootstrapping does not synthesize the stack first.
    _cdk(scratch, "bootstrap", "aws://000000000000/us-east-1", folder=scratch)
    _cdk(scratch, "deploy", "--require-approval=never")

    # Without Docker there is no /opt, and the functions would share one /tmp.
    functions, models = boto3.client("lambda"), Bundles().path("models") / "models"
    for name in map(Stage(stage="dev").name, FUNCTIONS):
        variables = functions.get_function_configuration(FunctionName=name)["Environment"]
        variables["Variables"].update(
            INSIGHT_MODEL_DIR=str(models), INSIGHT_HOME=str(scratch / name), HOME=str(scratch)
        )
        functions.update_function_configuration(FunctionName=name, Environment=variables)


def _install() -> None:
    if not shutil.which("npm"):
        sys.exit("The CDK's command needs Node.js, and `npm` is not on the PATH.")
    uv("venv", "--allow-existing", "--python", lambda_python(), _TOOLS)
    uv("pip", "install", "--python", _TOOLS / "bin/python", *_PACKAGES)
    npm = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", str(_TOOLS)]
    subprocess.run([*npm, *_NODE_PACKAGES], check=True)


def _self_signed(folder: Path) -> tuple[str, str]:
    certificate, key = f"{folder}/certificate.pem", f"{folder}/key.pem"
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-days", "1"]
    names = ["-subj", f"/CN={HOST}", "-addext", f"subjectAltName=IP:{HOST}"]
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([*command, *names, *files], check=True, capture_output=True)
    return certificate, key


def _listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection((HOST, port)):
        return True
    return False
