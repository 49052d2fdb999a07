// The setting `profile`: the time in MuJoCo's own mj_step, to set against a host's time for a step.
#pragma once

#include <chrono>
#include <cstdio>

class Profile {
  public:
    explicit Profile(int period) : period_(period) {}

    template <typename Call>
    void time(Call call) {
        auto start = std::chrono::steady_clock::now();
        call();
        total_ += std::chrono::steady_clock::now() - start;
    }

    // The first step is left out, since `bench` counts it as loading.
    void end_step() {
        if (steps_++ % period_ != 0) return;
        if (steps_ > 1) fprintf(stderr, "mj_step: %.2f us a step\n", total_.count() / period_);
        total_ = {};
    }

  private:
    int period_;
    long long steps_ = 0;
    std::chrono::duration<double, std::micro> total_{};
};
