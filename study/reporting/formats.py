def frame_as_csv(f):
    return f.to_csv(index=False)
