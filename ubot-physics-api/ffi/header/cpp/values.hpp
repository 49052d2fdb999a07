// ---- Values. ----

inline UbotVec3 operator+(UbotVec3 a, UbotVec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline UbotVec3 operator-(UbotVec3 a, UbotVec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline UbotVec3 operator-(UbotVec3 v) { return {-v.x, -v.y, -v.z}; }
inline UbotVec3 operator*(UbotVec3 v, double s) { return {v.x * s, v.y * s, v.z * s}; }
inline UbotVec3 operator*(double s, UbotVec3 v) { return v * s; }
inline UbotVec3 operator/(UbotVec3 v, double s) { return {v.x / s, v.y / s, v.z / s}; }
inline UbotVec3& operator+=(UbotVec3& a, UbotVec3 b) { return a = a + b; }
inline UbotVec3& operator-=(UbotVec3& a, UbotVec3 b) { return a = a - b; }
inline UbotVec3& operator*=(UbotVec3& v, double s) { return v = v * s; }
inline UbotVec3& operator/=(UbotVec3& v, double s) { return v = v / s; }

inline bool operator==(const UbotBodyRef& a, const UbotBodyRef& b) {
    return a.kind == b.kind && a.handle == b.handle && a.scene_id == b.scene_id;
}
inline bool operator!=(const UbotBodyRef& a, const UbotBodyRef& b) { return !(a == b); }
// Own bodies come first.
inline bool operator<(const UbotBodyRef& a, const UbotBodyRef& b) {
    return std::tie(a.kind, a.handle, a.scene_id) < std::tie(b.kind, b.handle, b.scene_id);
}

namespace ubot {

// Input that the backend does not take. The call must have changed nothing (CALL-2, EXT-2).
class Refusal : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
};

namespace detail {

// Calls a function of the C header that takes a UbotError last, and throws its failure.
template <typename Function, typename... Arguments>
void checked(Function function, Arguments... arguments) {
    char message[512];
    message[0] = '\0';
    UbotError error{sizeof error, message, sizeof message};
    if (function(arguments..., &error) != UBOT_OK) throw Refusal(message);
}

}  // namespace detail

inline UbotBodyRef own_body(UbotBodyHandle handle) { return {UBOT_BODY_OWN, handle, 0}; }
inline UbotBodyRef scene_body(UbotSceneId id) { return {UBOT_BODY_SCENE, 0, id}; }

// UbotPose{} is no pose: its quaternion is zero.
inline constexpr UbotPose identity_pose = {{0.0, 0.0, 0.0}, {0.0, 0.0, 0.0, 1.0}};

// The pose of a frame that is at `inner` in a frame at `outer`.
inline UbotPose compose(const UbotPose& outer, const UbotPose& inner) {
    return {outer.position + ubot_rotate(outer.rotation, inner.position),
            ubot_quat_multiply(outer.rotation, inner.rotation)};
}

inline UbotPose inverse(const UbotPose& pose) {
    UbotQuat back = ubot_quat_inverse(pose.rotation);
    return {ubot_rotate(back, -pose.position), back};
}

// A frame of a rigid body and its velocities, in metres and world axes.
struct Motion {
    UbotPose pose = identity_pose;
    UbotVec3 linear_velocity = {};
    UbotVec3 angular_velocity = {};

    // The motion of another frame of the same body, which is at `local` in this one. It converts
    // from the origin to the principal_frame, and with its inverse back (UNIT-2).
    Motion of_frame(const UbotPose& local) const {
        UbotVec3 offset = ubot_rotate(pose.rotation, local.position);
        return {{pose.position + offset, ubot_quat_multiply(pose.rotation, local.rotation)},
                ubot_velocity_at(linear_velocity, angular_velocity, offset),
                angular_velocity};
    }

    // To and from the frame of ROS and MuJoCo.
    Motion right_handed() const {
        return {ubot_right_handed_pose(pose), ubot_right_handed_vector(linear_velocity),
                ubot_right_handed_angular(angular_velocity)};
    }
};

// A body at the end of the last step.
struct BodyState {
    Motion origin;
    std::optional<UbotVec3> linear_acceleration = {};
    std::optional<UbotVec3> angular_acceleration = {};

    // With the accelerations of a step that began at `before` (UNIT-6).
    static BodyState after_step(const Motion& before, const Motion& now, double step_seconds) {
        return {now, (now.linear_velocity - before.linear_velocity) / step_seconds,
                (now.angular_velocity - before.angular_velocity) / step_seconds};
    }
};

// The motion in which a body's origin is handed over, in metres (UNIT-1).
inline Motion initial_motion(const UbotBodyDesc& body) {
    return {ubot_transform_to_pose(body.transform), body.linear_velocity, body.angular_velocity};
}

// Throws a Refusal for a body that has neither a given inertia nor a volume.
inline UbotMassProperties mass_properties(const UbotBodyDesc& body) {
    UbotMassProperties properties{};
    detail::checked(ubot_body_mass_properties, &body, &properties);
    return properties;
}

inline UbotMassProperties mass_properties(const UbotLink& link) {
    return ubot_link_mass_properties(&link);
}

// The centre of mass and the principal axes, in the body's frame. The tensor is diagonal in it.
inline UbotPose principal_frame(const UbotMassProperties& properties) {
    return {properties.inertia.center_of_mass, properties.principal_axes};
}

// The number under `key`, if any. Throws a Refusal if it is none from `least` to `most`.
inline std::optional<double> setting_number(UbotArray settings, const char* key, double least,
                                            double most) {
    if (ubot_setting(settings, key) == nullptr) return std::nullopt;
    double value = 0.0;
    detail::checked(ubot_setting_number, settings, key, least, most, &value);
    return value;
}

// The step that the world's setting "step_seconds" asks for, if any (CALL-1).
inline std::optional<double> requested_step(const UbotWorldDesc& world) {
    return setting_number(world.settings, "step_seconds", 1e-4, 100.0);
}

// A view of a UbotArray whose items are of type T.
template <typename T>
class Range {
  public:
    class Iterator {
      public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = T;
        using difference_type = std::ptrdiff_t;
        using pointer = const T*;
        using reference = const T&;

        Iterator() = default;
        Iterator(UbotArray array, size_t index) : array_(array), index_(index) {}
        const T& operator*() const { return *UBOT_AT(T, array_, index_); }
        const T* operator->() const { return &**this; }
        Iterator& operator++() { return ++index_, *this; }
        Iterator operator++(int) { return {array_, index_++}; }
        bool operator==(const Iterator& other) const { return index_ == other.index_; }
        bool operator!=(const Iterator& other) const { return index_ != other.index_; }

      private:
        UbotArray array_ = {};
        size_t index_ = 0;
    };

    explicit Range(UbotArray array) : array_(array) {}
    size_t size() const { return array_.count; }
    bool empty() const { return array_.count == 0; }
    const T& operator[](size_t index) const { return *UBOT_AT(T, array_, index); }
    Iterator begin() const { return {array_, 0}; }
    Iterator end() const { return {array_, array_.count}; }

  private:
    UbotArray array_;
};

// Each array with its type: for (const UbotShape& shape : ubot::shapes(body)).
inline auto shapes(const UbotBodyDesc& body) { return Range<UbotShape>(body.shapes); }
inline auto shapes(const UbotSceneBody& body) { return Range<UbotShape>(body.shapes); }
inline auto shapes(const UbotLink& link) { return Range<UbotShape>(link.shapes); }
inline auto points(const UbotShape& shape) { return Range<UbotVec3>(shape.points); }
inline auto triangles(const UbotShape& shape) { return Range<UbotTriangle>(shape.triangles); }
inline auto removed(const UbotSceneUpdate& update) { return Range<UbotSceneId>(update.removed); }
inline auto added(const UbotSceneUpdate& update) { return Range<UbotSceneBody>(update.added); }
inline auto kinematic_poses(const UbotSceneUpdate& update) {
    return Range<UbotKinematicPose>(update.kinematic_poses);
}
inline auto links(const UbotModelDesc& model) { return Range<UbotLink>(model.links); }
inline auto joints(const UbotModelDesc& model) { return Range<UbotJoint>(model.joints); }
inline auto frames(const UbotModelDesc& model) { return Range<UbotFrame>(model.frames); }
inline auto positions(const UbotModelState& state) { return Range<double>(state.positions); }
inline auto velocities(const UbotModelState& state) { return Range<double>(state.velocities); }

}  // namespace ubot
