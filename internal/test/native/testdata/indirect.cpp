// Virtual functions, function pointers and recursion. The argument picks a mistake.

#include <sycl/sycl.hpp>

#include <cstdio>
#include <new>
#include <string>

namespace ext = sycl::ext::oneapi::experimental;
#define CALLABLE SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(ext::indirectly_callable)

struct Range {
  int low, high;
};

// An expression tree, whose evaluation recurses through the virtual table.
struct Node {
  Node *left = nullptr, *right = nullptr;
  int value = 0;
  CALLABLE virtual int evaluate(int x) const { return value + x; }
  CALLABLE virtual Range widen(Range range, int *visits) const {
    ++*visits;
    return {sycl::min(range.low, value), sycl::max(range.high, value)};
  }
};

struct Sum : Node {
  CALLABLE int evaluate(int x) const override {
    int parts[2] = {left->evaluate(x), right->evaluate(x + 1)};
    return parts[value] + parts[1 - value]; // indexed
  }
  CALLABLE Range widen(Range range, int *visits) const override {
    int below = 0;
    range = right->widen(left->widen(range, &below), &below);
    *visits += below + 1;
    return range;
  }
};

constexpr int nodes = 15, items = 40;

static void plant(Node *tree, int mistake) {
  for (int i = 0; i < nodes; i++) {
    Node *node = i < nodes / 2 ? new (tree + i) Sum : new (tree + i) Node;
    node->value = i < nodes / 2 ? 0 : 3 * i - 30;
    node->left = tree + 2 * i + 1, node->right = tree + 2 * i + 2;
  }
  if (mistake == 1)
    tree[2].left = tree;
  if (mistake == 2)
    tree[2].value = 2;
}

static int visit(const Node *tree, int i) {
  int visits = 0;
  Range range = tree[i % nodes].widen({0, 0}, &visits);
  return tree[i % nodes].evaluate(i) * 1000 + (range.high - range.low) * 16 + visits;
}

struct Visit {
  Node *tree;
  int *out;
  void operator()(sycl::item<1> i) const { out[i] = visit(tree, i); }
  auto get(ext::properties_tag) const { return ext::properties{ext::assume_indirect_calls}; }
};

int main(int argc, char **argv) {
  std::string mistake = argc > 1 ? argv[1] : "";
  sycl::queue queue;
  Node *tree = sycl::malloc_shared<Node>(nodes, queue), host_tree[nodes];
  int *out = sycl::malloc_shared<int>(items, queue);
  int number = mistake == "cycle" ? 1 : mistake == "index" ? 2 : 0;
  if (mistake == "host") {
    plant(tree, 0);
  } else {
    queue.single_task([=] { plant(tree, number); }).wait();
  }
  try {
    queue.parallel_for(sycl::range<1>(items), Visit{tree, out}).wait();
    plant(host_tree, 0);
    int wrong = 0;
    for (int i = 0; i < items; i++)
      wrong += out[i] != visit(host_tree, i);
    std::printf("%d wrong\n", wrong);
  } catch (const sycl::exception &) {
    std::puts("failed");
  }
  sycl::free(tree, queue);
  sycl::free(out, queue);
}
