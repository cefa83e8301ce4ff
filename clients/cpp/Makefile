CXXFLAGS ?= -O2 -Wall -Wextra
FLAGS := -std=c++17 -pthread -MMD -I. -isystem build $(shell pkg-config --cflags grpc++ protobuf)
LIBS := $(shell pkg-config --libs grpc++ protobuf)
ifeq ($(LIBS),)
$(error gRPC for C++ is not installed. On Debian: apt install pkg-config libgrpc++-dev protobuf-compiler-grpc)
endif

GENERATED := build/referee.pb.cc build/referee.grpc.pb.cc
OBJECTS := $(patsubst %.cc,build/%.o,$(wildcard *.cc croupier/*.cc)) $(GENERATED:.cc=.o)

build/bot: $(OBJECTS)
	$(CXX) -pthread -o $@ $^ $(LIBS)

test: build/bot_test
	build/bot_test

# The test includes bot.cc, and has a main of its own.
build/bot_test: tests/bot_test.cc bot.cc $(filter-out build/bot.o,$(OBJECTS))
	$(CXX) $(FLAGS) -DTESTING -Wno-unused -o $@ $< $(filter %.o,$^) $(LIBS)

$(OBJECTS): | $(GENERATED)

build/%.o: %.cc
	$(CXX) $(FLAGS) $(CXXFLAGS) -c -o $@ $<

build/%.o: build/%.cc
	$(CXX) $(FLAGS) -O1 -c -o $@ $<

build/%.pb.cc build/%.grpc.pb.cc: croupier/%.proto
	mkdir -p build/croupier
	protoc -I croupier --cpp_out=build --grpc_out=build \
		--plugin=protoc-gen-grpc="$$(command -v grpc_cpp_plugin)" $<

-include $(OBJECTS:.o=.d)
