package app;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

public class MovingAverageTest {
    @Test
    public void forgetsOldReadings() {
        MovingAverage average = new MovingAverage(2);
        assertEquals(10, average.add(10));
        assertEquals(15, average.add(20));
        assertEquals(30, average.add(40));
    }

    @Test
    public void needsRoomForOneReading() {
        assertThrows(IllegalArgumentException.class, () -> new MovingAverage(0));
    }
}
