import os
import queue
import sys
import time

import grpc

from croupier.v1 import PLAY
from croupier.v1 import referee_pb2 as pb

how = sys.argv[1]
HELLO = pb.PlayRequest(hello=pb.Hello()).SerializeToString()


def connect():
    outbox = queue.Queue()
    outbox.put(b"\xff\xff" if how == "no-hello" else HELLO)
    channel = grpc.insecure_channel(os.environ["CROUPIER_ADDRESS"], [("grpc.enable_http_proxy", 0)])
    metadata = [("authorization", f"Bearer {os.environ['CROUPIER_TOKEN']}")]
    return outbox, channel.stream_stream(PLAY)(iter(outbox.get, None), metadata=metadata)


def answers(*given):
    return pb.PlayRequest(answers=pb.Answers(answers=given)).SerializeToString()


def reply(turn):
    honest = answers(pb.Answer(turn=turn.id, move=0))
    return {
        "out-of-range": lambda: [answers(pb.Answer(turn=turn.id, move=len(turn.moves)))],
        "enormous": lambda: [answers(pb.Answer(turn=turn.id, move=0, problem="x" * 5_000_000))],
        "hangs-up": lambda: [None],
    }.get(how, lambda: [honest])()


outbox, responses = connect()
if how == "never-reads":
    time.sleep(120)
next(responses)
if how == "used-token":
    outbox, responses = connect()
for response in responses:
    for turn in pb.PlayResponse.FromString(response).batch.turns:
        for message in reply(turn):
            outbox.put(message)
