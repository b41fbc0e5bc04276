"""What each function is made of, and all that it may touch. Its role is built from this alone."""

from dataclasses import dataclass

ONNX = ("onnx", "models")

SHOP = "shops/*"
ANSWERS = "shops/*/answers/*"
REPORTS = "shops/*/reports/*"
UPLOADS = "uploads/*"
PEERS = "peers/*"
RUNS = "runs/*"

EVENTS = ("PutItem",)
"""What a step needs to say how far it has got."""
METERED = (*EVENTS, "GetItem", "UpdateItem")
"""And to keep within the shop's LLM budget."""
ALL_RECORDS = (*METERED, "Query", "DeleteItem")


@dataclass(frozen=True)
class Needs:
    layers: tuple[str, ...] = ()
    """Beyond `base` and `core`, which every function has."""
    memory: int = 1024
    """MB. Lambda gives one whole processor at 1,769."""
    seconds: int = 30
    disk: int = 512
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    deletes: tuple[str, ...] = ()
    records: tuple[str, ...] = ()
    llm: bool = False
    guardrail: bool = False
    asks: bool = False
    """Starts the ask workflow."""
    invokes: tuple[str, ...] = ()
    publishes: bool = False
    mails: bool = False
    background: bool = False
    """Invoked by events, so its failures need a dead-letter queue."""

    @property
    def all_layers(self) -> tuple[str, ...]:
        return ("base", *self.layers, "core")

    @property
    def objects(self) -> dict[str, tuple[str, ...]]:
        """The keys that each S3 action may touch."""
        return {
            "s3:GetObject": self.reads,
            "s3:PutObject": self.writes,
            "s3:AbortMultipartUpload": self.writes,
            "s3:DeleteObject": self.deletes,
        }


# fmt: off
FUNCTIONS = {
    "ood": Needs(ONNX, 1769, reads=(SHOP,), records=EVENTS),
    "router": Needs(ONNX, 1769),
    "planner": Needs(
        ONNX, 1769, 120, reads=(SHOP,), writes=(ANSWERS,), records=(*METERED, "Query"), llm=True),
    "executor": Needs(
        ("data", "sandbox"), 3008, 120, disk=4096,
        reads=(SHOP, PEERS), writes=(ANSWERS,), records=METERED, llm=True),
    "generator": Needs(seconds=120, reads=(SHOP,), writes=(ANSWERS,), records=METERED, llm=True),
    "guardrail": Needs(
        seconds=120, reads=(ANSWERS,), writes=(ANSWERS,), records=METERED,
        llm=True, guardrail=True),
    "api": Needs(
        ("api",), 1769, 29,
        reads=(SHOP,), writes=(SHOP, UPLOADS), deletes=(SHOP, UPLOADS), records=ALL_RECORDS,
        asks=True, invokes=("jobs", "loader")),
    "jobs": Needs(
        seconds=900, memory=512, reads=(SHOP,), writes=(ANSWERS, REPORTS), deletes=(ANSWERS,),
        records=(*EVENTS, "GetItem", "Query"), asks=True, background=True),
    "loader": Needs(
        ("data", "readers"), 3008, 900, disk=10240,
        reads=(SHOP, UPLOADS), writes=(SHOP,), deletes=(SHOP, UPLOADS), records=ALL_RECORDS,
        publishes=True, background=True),
    "report_shops": Needs(memory=512, seconds=120, reads=(SHOP,), writes=(RUNS,)),
    "report_build": Needs(
        memory=512, seconds=900, reads=(SHOP,), writes=(REPORTS,), deletes=(ANSWERS,),
        records=(*EVENTS, "GetItem", "Query"), asks=True),
    "report_send": Needs(
        memory=512, seconds=120, reads=(SHOP,), records=(*EVENTS, "GetItem", "DeleteItem"),
        publishes=True, mails=True),
    "peers": Needs(
        ("data",), 3008, 900, disk=4096, reads=(SHOP,), writes=(PEERS,), deletes=(PEERS,),
        background=True),
    "tidy": Needs(
        memory=512, seconds=900, reads=(SHOP,), deletes=("shops/*/downloads/*", UPLOADS),
        records=ALL_RECORDS, background=True),
}
# fmt: on
